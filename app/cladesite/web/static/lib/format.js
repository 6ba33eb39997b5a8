// Numbers, names and dates as people read them.

const MISSING = "–";

export const count = (number) => (number == null ? MISSING : number.toLocaleString("en"));

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const decimal = (number, places = 3) => number?.toFixed(places).replace("-", "−") ?? MISSING;

export const signed = (number, places = 2) => (number > 0 ? "+" : "") + decimal(number, places);

export const percent = (share, places = 1) => (share == null ? MISSING : `${decimal(100 * share, places)}%`);

export const spaced = (name) => name.replaceAll("_", " ");

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export const reference = ({ name, version }) => `${name}@${version}`;

export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function byteSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** A stack's member, such as `logistic:attributes+sequence`. */
export const memberName = (name) =>
  name
    .replace(/:level(\d)/, ", level $1")
    .replace(/:(?!.*:)/, " on ")
    .replaceAll("+", " + ");
