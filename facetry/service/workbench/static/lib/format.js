const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const twoPlaces = new Intl.NumberFormat("en", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  signDisplay: "negative",
});
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const count = (number) => whole.format(number);
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
export const decimal = (number) => (number == null ? "–" : twoPlaces.format(number));
export const when = (time) => moment.format(new Date(time));
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const clipped = (text, length) =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** A field's value as a spreadsheet would show it. */
export function cell(value) {
  if (Array.isArray(value)) return value.map(cell).join(", ");
  return value !== null && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

/** The list with `item` added, or taken out if it was there. */
export const toggled = (list, item) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
