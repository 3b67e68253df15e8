// Figures for the eye. The values of results never pass through here, since they are shown exactly.

/** @typedef {number | null | undefined} Figure */
/** @typedef {(figure: Figure) => string} Format */

export const NONE = "–";

/** @type {(format: (figure: number) => string) => Format} */
const orNone = (format) => (figure) => (typeof figure === "number" && Number.isFinite(figure) ? format(figure) : NONE);

const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;
const short = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3, notation: "compact" }).format;

export const count = orNone(new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format);
export const compact = orNone(short);
export const rate = orNone((n) => `${short(n < 10 ? Math.round(n * 10) / 10 : Math.round(n))}/s`);
export const percent = orNone((share) => `${threeDigits(Math.round(share * 1000) / 10)}%`);

export const bytes = orNone((n) => {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; n >= 1000 && unit < units.length - 1; unit++) n /= 1024;
  return `${threeDigits(n)} ${units[unit]}`;
});

export const duration = orNone((seconds) => {
  if (seconds <= 0) return "0 s";
  if (seconds < 0.001) return `${Math.ceil(seconds * 1e6)} µs`;
  if (seconds < 1) return `${threeDigits(Math.round(seconds * 1e4) / 10)} ms`;
  if (seconds < 120) return `${threeDigits(Math.round(seconds * 10) / 10)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.floor(seconds / 3600)} h`;
  return `${count(Math.floor(seconds / 86400))} days`;
});

/** @type {(n: Figure, noun: string) => string} */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
