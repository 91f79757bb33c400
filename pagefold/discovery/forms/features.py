"""What the tree may ask of a form. The names appear in its rules."""

import re
from collections import Counter
from collections.abc import Iterable

from pagefold.discovery.forms import cues
from pagefold.discovery.forms.cues import Wording
from pagefold.discovery.forms.reading import BUTTONS, CHOICES, Form, Widget
from pagefold.schemas.config.discovery import FeatureSet

_FORM_NAMES = ("id", "name", "class", "role", "title", "aria-label", "onsubmit")
_CONTROL_NAMES = ("name", "id", "class", "placeholder", "title", "aria-label", "value", "src", "onclick")
_OWN_NAMES = ("name", "id", "placeholder", "value")  # unlike a label, these can't be a neighbour's
_SUBMISSION_TYPES = frozenset({"password", "textarea", "file", "email", "tel"})
_ORIGIN = re.compile(r"^(https?:)?//[^/]*", re.IGNORECASE)
_MOST_CHARACTERS = 1000  # of one place: a form around a whole page says what it is early, or never

# Points for a sign.
_HINT = 1  # a word that may be a neighbour's
_PLAIN = 2  # what the form says of itself
_SUBMITTED = 3  # an input that is asked for to be kept, not to be looked up
_PLAIN_SIGNS = {
    "search_in_action",
    "search_in_form_name",
    "search_in_buttons",
    "query_box",
    "mostly_criteria",
}


class Evidence:
    """A form's structure, and the signs for and against its being a query interface."""

    def __init__(self, form: Form) -> None:
        self._form = form
        # A box to tick is labelled with a value, which says little about the form.
        self._entries = [(each, _wording_of([each])) for each in form.inputs if each.type not in CHOICES]
        self._boxes = [(each, wording) for each, wording in self._entries if each.type in ("text", "search")]
        self._purpose = {
            "action": _wording([_ORIGIN.sub("", form.action)]),
            "form_name": _wording(map(form.attributes.get, _FORM_NAMES)),
            "buttons": _wording_of(widget for widget in form.widgets if widget.type in BUTTONS),
        }
        self._search = {
            **{f"search_in_{place}": cues.SEARCH.within(words) for place, words in self._purpose.items()},
            "search_in_inputs": any(cues.SEARCH.within(wording) for _, wording in self._entries),
            "search_in_text": cues.SEARCH.within(_wording(form.texts)),
        }
        self.signs_for = self._signs_for() if form.inputs else Counter()
        self.signs_against = self._signs_against()

    def features(self, feature_set: FeatureSet) -> dict[str, int]:
        if feature_set == "structural":
            return self._structure()
        # No one sign is on every query interface, and a tree can't add signs up by itself.
        pro, con = self.signs_for.total(), self.signs_against.total()
        return self._structure() | {"points_for": pro, "points_against": con, "net_points": pro - con}

    def _structure(self) -> dict[str, int]:
        """The published method's 17: counts of controls, the method, and where "search" is said."""
        types = Counter(widget.type for widget in self._form.widgets)
        return {
            "selects": types["select"],
            "options": sum(len(widget.options) for widget, _ in self._entries),
            "checkboxes": types["checkbox"],
            "radios": types["radio"],
            "text_boxes": len(self._boxes),
            "textareas": types["textarea"],
            "hidden_inputs": types["hidden"],
            "passwords": types["password"],
            "file_inputs": types["file"],
            "buttons": types["submit"] + types["button"],
            "image_buttons": types["image"],
            "posts": int(self._form.posts),
            **{name: int(found) for name, found in self._search.items()},
        }

    def _signs_for(self) -> Counter[str]:
        form = self._form
        criteria = sum(cues.CRITERIA.within(wording) for _, wording in self._entries)
        signs = self._search | {
            "query_box": any(_takes_query(box, wording) for box, wording in self._boxes),
            "mostly_criteria": criteria > 1 and 2 * criteria >= len(self._entries),
        }
        if self._boxes:  # without one, this may be a choice of order or page size beside a search's results
            hidden = _wording_of(widget for widget in form.widgets if widget.type == "hidden")
            signs["search_in_hidden_inputs"] = cues.SEARCH.within(hidden)
            signs["search_in_links"] = cues.SEARCH.within(_wording_of(form.links))
            signs["search_in_wrappers"] = cues.SEARCH.within(Wording(form.wrappers))
        return Counter(
            {name: _PLAIN if name in _PLAIN_SIGNS else _HINT for name, found in signs.items() if found}
        )

    def _signs_against(self) -> Counter[str]:
        signs = Counter(
            {
                f"other_purpose_in_{place}": _PLAIN
                for place, wording in self._purpose.items()
                if cues.OTHER_PURPOSE.within(wording)
            }
        )
        for widget, _ in self._entries:
            if widget.type in _SUBMISSION_TYPES:
                signs[f"{widget.type}_input"] += _SUBMITTED
        for box, _ in self._boxes:
            if cues.PERSONAL.within(_wording(map(box.attributes.get, _OWN_NAMES))):
                signs["personal_input"] += _SUBMITTED
        if any(cues.QUANTITY.within(wording) for _, wording in self._entries):
            signs["quantity_input"] = _SUBMITTED
        return signs


def _takes_query(box: Widget, wording: Wording) -> bool:
    return box.type == "search" or bool(cues.QUERY_NAME.fullmatch(box.name)) or cues.SEARCH.within(wording)


def _wording_of(widgets: Iterable[Widget]) -> Wording:
    return _wording(
        text
        for widget in widgets
        for text in (widget.label, widget.icon, *map(widget.attributes.get, _CONTROL_NAMES))
    )


def _wording(texts: Iterable[str | None]) -> Wording:
    return Wording(" ".join(filter(None, texts))[:_MOST_CHARACTERS])
