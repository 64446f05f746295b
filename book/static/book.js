// A slider shows the picture that was drawn for its position when the book was built.
function connect(figure) {
  const sliders = [...figure.querySelectorAll("input")];
  function redraw() {
    for (const slider of sliders) {
      const text = JSON.parse(slider.dataset.options)[slider.value];
      slider.nextElementSibling.textContent = text;
      slider.setAttribute("aria-valuetext", text);
    }
    const position = sliders.map((slider) => slider.value).join("-");
    figure.querySelector("img").src = `${figure.dataset.pictures}/${position}.png`;
  }
  figure.addEventListener("input", redraw);
  window.addEventListener("pageshow", redraw); // going back restores the sliders, not the picture
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".qorc-sliders").forEach(connect);
});

// Search fetches each page that it lists to quote from it, which browsers forbid on a local file.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
