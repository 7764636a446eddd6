// Measures and draws rows of text on a 2D canvas, which brings every font that the browser has.

const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
/** No row starts with one of these, and none ends with one of those. */
const [CLINGS_BACK, CLINGS_ON] = [/^[\s\p{Pe}\p{Pf}\p{Po}\p{Pd}]/u, /[\u00a0\p{Ps}\p{Pi}]$/u];
/** An emoji that nothing yet marks as one. Some text fonts have plain drawings of these, and would be found first. */
const BARE_EMOJI = /(?![\p{RI}\p{EMod}])\p{Emoji_Presentation}(?!\p{EMod}|\p{VS})/gu;
let font = "";

const inColor = (/** @type {string} */ text) => text.replace(BARE_EMOJI, "$&\ufe0f");

/**
 * @param {number} size In physical pixels.
 * @param {boolean} bold
 */
export function setFont(size, bold) {
  context.font = font = `${bold ? 700 : 400} ${size}px system-ui, sans-serif`;
}

/**
 * @param {string} row
 * @returns {number}
 */
export function widthOf(row) {
  return context.measureText(inColor(row)).width;
}

/**
 * Whether the first letter is of a script that is written from right to left.
 * @param {string} line
 * @returns {boolean}
 */
export function readsFromRight(line) {
  return RIGHT_TO_LEFT.test(line);
}

/**
 * @param {string} text
 * @param {"word" | "grapheme"} granularity
 * @returns {string[]}
 */
function split(text, granularity) {
  return Array.from(new Intl.Segmenter(undefined, { granularity }).segment(text), ({ segment }) => segment);
}

/**
 * Rows break between words, and within a word that is wider than `limit` by itself.
 * @param {string} line
 * @param {number} limit In physical pixels.
 * @returns {string[]}
 */
export function breakIntoRows(line, limit) {
  const words = [];
  for (const part of split(line, "word")) {
    if (words.length > 0 && (CLINGS_BACK.test(part) || CLINGS_ON.test(words.at(-1)))) words.push(words.pop() + part);
    else words.push(part);
  }
  const fits = (text) => widthOf(text.trimEnd()) <= limit;
  const rows = [""];
  for (const part of words.flatMap((word) => (fits(word) ? word : split(word, "grapheme")))) {
    if (rows.at(-1) === "" || fits(rows.at(-1) + part)) rows.push(rows.pop() + part);
    else rows.push(part.trimStart());
  }
  return rows.map((row) => row.trimEnd());
}

/**
 * @param {string} row
 * @param {boolean} isRtl
 * @param {Uint8Array} rgb
 * @param {Float32Array} pen Where the left end of the baseline is.
 * @param {Uint32Array} size
 * @returns {Uint8ClampedArray} The pixels.
 */
export function drawRow(row, isRtl, rgb, [x, y], [width, height]) {
  const { canvas } = context;
  if (canvas.width < width || canvas.height < height) {
    [canvas.width, canvas.height] = [Math.max(canvas.width, width), Math.max(canvas.height, height)];
  }
  Object.assign(context, { font, fillStyle: `rgb(${rgb})`, direction: isRtl ? "rtl" : "ltr", textAlign: "left" });
  context.clearRect(0, 0, width, height);
  context.fillText(inColor(row), x, y);
  return context.getImageData(0, 0, width, height).data;
}
