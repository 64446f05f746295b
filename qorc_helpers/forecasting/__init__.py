"""Real series: trend and seasons, noise, and the one call that forecasts with a band."""
