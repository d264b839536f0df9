// Parse numbers in the formats that learners type: 0.54, 0,54, 54 %, −3, 1 500, 1,234.5 or 27/50.
class AnswerParseError extends Error {}

// Each format's pattern, and its thousands separator.
const NUMBER_FORMATS = [
  [/^(\d+\.?|\d*[.,]\d+)([eE][-+]?\d+)?$/, ""],
  [/^[1-9]\d{0,2}( \d{3})+([.,]\d+)?$/, " "],
  [/^[1-9]\d{0,2}('\d{3})+([.,]\d+)?$/, "'"],
  [/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/, ","],
  [/^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/, "."],
];

// Return the value of `text`, or NaN. Throw an AnswerParseError if its comma is ambiguous.
function parseUnsignedNumber(text) {
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    const [asInteger, asDecimal] = [text.replace(",", ""), Number(text.replace(",", "."))];
    throw new AnswerParseError(`${text} can mean two things. Write ${asInteger} or ${asDecimal}.`);
  }
  const format = NUMBER_FORMATS.find(([pattern]) => pattern.test(text));
  return format ? Number(text.replaceAll(format[1], "").replace(",", ".")) : NaN;
}

// Return the value of a signed number, fraction or percentage, or NaN.
// A % sign divides by 100, unless `isPercentExpected`.
function parseNumber(text, isPercentExpected) {
  const match = text.trim().match(/^([-+]?) ?([^/%]+?)(?: ?\/ ?([^/%]+?))? ?(%?)$/);
  if (!match) return NaN;
  const [, sign, numerator, denominator = "1", percentSign] = match;
  const divisor = percentSign && !isPercentExpected ? 100 : 1;
  const magnitude = parseUnsignedNumber(numerator) / parseUnsignedNumber(denominator) / divisor;
  return Number((sign === "-" ? -magnitude : magnitude).toPrecision(12)); // The Python grader's precision.
}

// Return `expectedCount` numbers, or throw an AnswerParseError that describes the expected format.
function parseNumbers(answerText, expectedCount, isPercentExpected) {
  const text = answerText.normalize("NFC").replace(/[−–—‐‑]/g, "-").replaceAll("’", "'")
    .replace(/\s+/g, " ").replace(/^[ ([]+|[ )\]]+$/g, "");
  // A comma or a space can also occur inside a number, so the least ambiguous separator is tried first.
  const separators = expectedCount === 1 ? [null] : [";", / ?, /, / and /, / (?!%)/, ","];
  const isSingleDecimal = expectedCount > 1 && /^-?0,\d+$/.test(text); // 0,54 is not 0 and 54.
  for (const separator of isSingleDecimal ? [] : separators) {
    const parts = separator ? text.split(separator) : [text];
    if (parts.length !== expectedCount) continue;
    const numbers = parts.map((part) => parseNumber(part, isPercentExpected));
    if (numbers.every(Number.isFinite)) return numbers;
  }
  throw new AnswerParseError(expectedCount === 1
    ? "Type one number, such as 0.25, 25% or 1/4, with no units. Work out any sum first."
    : `Type ${expectedCount} numbers, with a comma and a space between them, and no units.`);
}
