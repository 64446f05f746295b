"""Features from a device."""


class MeasuredReservoir: ...
