// Two records field by field, with a chart of each field's share in their score.
import { html } from "./dom.js";
import { chance, percent, signed } from "./format.js";
import { recordLabel, value } from "./widgets.js";

export const MATCH = 0.5;
// In log odds. Weak evidence must not fill the chart, nor one certainty flatten all the rest.
const SMALLEST_SCALE = 2;
const LARGEST_SCALE = 12;

export const toneOf = (probability) => (probability >= MATCH ? "for" : "against");

export function score(probability) {
  return html("span.score", html(`b.${toneOf(probability)}`, chance(probability)), " likely the same");
}

/** `titles` may replace the two columns' headings. */
export function evidenceTable(evidence, titles = [evidence.left, evidence.right].map(recordLabel)) {
  const { fields, baseline, context, reasons } = evidence;
  const shares = [...fields.map(({ share }) => share), baseline, context];
  const scale = Math.min(Math.max(SMALLEST_SCALE, ...shares.map(Math.abs)), LARGEST_SCALE);
  const partRow = (name, about, share) =>
    html("tr.part", html("th", name), html("td", { colspan: 3 }, about), html("td", shareBar(share, scale)));
  const axis = html("span.axis", html("span", "← against"), html("span", "for →"));
  return [
    html(
      "table.evidence",
      html(
        "thead",
        html(
          "tr",
          html("td"),
          titles.map((title) => html("th", title)),
          html("th.alike", "Alike"),
          html("th", axis),
        ),
      ),
      html(
        "tbody",
        fields.map((field) => fieldRow(field, scale)),
        partRow("baseline", "Before any field is compared", baseline),
        partRow("context", "Against each record's other candidates", context),
      ),
    ),
    reasons.length > 0 &&
      html(
        "ul.reasons",
        reasons.map((reason) => html("li", value(reason))),
      ),
  ];
}

function fieldRow({ field, left, right, similarity, share, remark }, scale) {
  return html(
    "tr",
    html("th", value(field)),
    html("td", value(left, right)),
    html("td", value(right, left)),
    html("td.alike", similarity !== null && percent(similarity)),
    html(
      "td",
      (similarity !== null || share !== 0) && shareBar(share, scale),
      remark && html("small.muted", value(remark)),
    ),
  );
}

function shareBar(share, scale) {
  const style = { width: `${50 * Math.min(Math.abs(share) / scale, 1)}%` };
  const bar = html("span", { class: share < 0 ? "against" : "for", style });
  return html(
    "span.share",
    { title: "Log odds: the parts add up to the score" },
    html("span.sides", bar),
    signed(share),
  );
}
