"""A notebook's controls, from the same parameters as a page's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets

from ..library.params import Param

STEPS = 100  # the fewest along a slider that has no step of its own


def _round_step(low: float, high: float) -> float:
    return 10.0 ** math.floor(math.log10((high - low or 1) / STEPS))


class Controls:
    """`values` keeps each as it was given until its control moves: a picker has only 8 bits."""

    def __init__(
        self, params: Iterable[Param], given: Mapping[str, Any], changed: Callable[[], object]
    ) -> None:
        self._params, self._changed = {param.name: param for param in params}, changed
        self.values: dict[str, Any] = {
            name: param.parse(given.get(name, param.default))
            for name, param in self._params.items()
        }
        self.inputs: dict[str, widgets.ValueWidget] = {}
        self._sliders: dict[str, widgets.ValueWidget] = {}
        self._following = False
        self.rows = [self._row(param) for param in self._params.values()]
        self._follow()

    def _row(self, param: Param) -> widgets.HBox:
        name, value = param.name, self.values[param.name]
        wide = {"flex": "1", "width": "auto"}
        if param.kind == "color":
            parts = [widgets.ColorPicker(value=param.hex(value), layout=wide)]
        elif param.kind == "bool":
            parts = [widgets.Checkbox(value, indent=False, layout=wide)]
        elif param.kind == "image":
            path, hint = (value, "An image's path") if isinstance(value, str) else ("", str(value))
            parts = [widgets.Text(path, placeholder=hint, continuous_update=False, layout=wide)]
        elif param.kind == "choice":
            choices = [*param.choices, *([] if value in param.choices else [value])]
            options = [(str(choice), choice) for choice in choices]
            parts = [widgets.Dropdown(options=options, index=choices.index(value), layout=wide)]
        else:
            box = widgets.IntText if param.kind == "int" else widgets.FloatText
            parts = [box(value, layout={"width": "6.5em"})]
            if name != "seed":  # near seeds are no more alike than far ones
                parts.insert(0, self._slider(param, parts[0], wide))
        self.inputs[name] = parts[-1]
        parts[-1].observe(lambda change: self._take(name, change.new), "value")
        label = widgets.Label(param.label or name, layout={"width": "7.5em"})
        for part in (label, *parts):
            part.tooltip = param.help or param.label or name
        return widgets.HBox([label, *parts], layout={"flex": "none"})

    def _slider(
        self, param: Param, box: widgets.ValueWidget, layout: Mapping[str, str]
    ) -> widgets.ValueWidget:
        """It sets the box, which also takes numbers beyond its ends."""
        kind = widgets.IntSlider if param.kind == "int" else widgets.FloatSlider
        low, high = self._ends(param)
        step = param.step or (1 if param.kind == "int" else _round_step(low, high))
        slider = kind(min=low, max=high, step=step, readout=False, layout=layout)

        def slid(change: Mapping[str, float]) -> None:
            # A page rounds a slider to its step and reports that, though no one has moved it.
            new, resting = change["new"], min(max(box.value, slider.min), slider.max)
            if not self._following and abs(new - resting) > 0.501 * step:
                box.value = new if param.kind == "int" else float(f"{new:.10g}")

        slider.observe(slid, "value")
        self._sliders[param.name] = slider
        return slider

    def _ends(self, param: Param) -> list[float]:
        ends = param.slider or (param.low, param.high)
        return sorted(self.values[end] if isinstance(end, str) else end for end in ends)

    def _take(self, name: str, value: object) -> None:
        self.values[name] = value
        self._follow()
        self._changed()

    def _follow(self) -> None:
        """Moves the sliders after their values, and greys out whatever now has no effect."""
        self._following = True
        for name, param in self._params.items():
            idle = not all(
                self.values[other] in choices if choices else self.values[other]
                for other, choices in param.needs
            )
            self.inputs[name].disabled = idle
            if slider := self._sliders.get(name):
                low, high = self._ends(param)
                slider.max = max(high, slider.max)  # its ends may never cross
                slider.min, slider.max = low, high
                slider.value, slider.disabled = self.values[name], idle
        self._following = False
