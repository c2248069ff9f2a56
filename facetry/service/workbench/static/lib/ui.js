// The view library, under one name.
import { h } from "preact";
import htm from "../vendor/htm/htm.mjs";

export { createContext, render } from "preact";
export * from "../vendor/preact/hooks.mjs";
export const html = htm.bind(h);
