// Finds what one text has and another lacks. Order is ignored: sites shuffle the words of a title.

// Scripts written without spaces go by character. Letters and digits part, so "LX350" meets "LX-350".
const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}";
const TOKEN = new RegExp(`([${UNSPACED}]|\\p{N}+(?:\\.\\p{N}+)?|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+)`, "u");

/** Cuts `text` into runs of {text, differs}, which join to it again. */
export function differences(text, other) {
  const available = new Map();
  other.split(TOKEN).forEach((piece, index) => {
    if (index % 2) available.set(folded(piece), (available.get(folded(piece)) ?? 0) + 1);
  });
  const pieces = text.split(TOKEN); // tokens at odd places, and what lies between them at even ones
  const lacking = pieces.map((piece, index) => {
    if (index % 2 === 0) return false;
    const left = available.get(folded(piece)) ?? 0;
    available.set(folded(piece), left - 1);
    return left <= 0;
  });
  const runs = [];
  pieces.forEach((piece, index) => {
    const differs = Boolean(lacking[index] || (index % 2 === 0 && lacking[index - 1] && lacking[index + 1]));
    if (runs.at(-1)?.differs === differs) runs.at(-1).text += piece;
    else if (piece) runs.push({ text: piece, differs });
  });
  return runs;
}

function folded(token) {
  return token.normalize("NFKC").toLowerCase();
}
