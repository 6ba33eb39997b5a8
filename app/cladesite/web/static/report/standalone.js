// Starts the report that `cladesite models show --html` writes, from the data inside the file.

import { put } from "../lib/dom.js";
import { report } from "./report.js";

const data = JSON.parse(document.getElementById("report-data").textContent);
const logos = new Map(data.logos);
put(
  document.querySelector("main"),
  report(data.details, (node) => logos.get(node)),
);
