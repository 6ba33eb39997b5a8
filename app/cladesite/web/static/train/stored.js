// The uploads and job outputs that the server keeps, with a way to free their space.

import { action } from "../lib/controls.js";
import { disclosure, h, hint } from "../lib/dom.js";
import { fill } from "../lib/feedback.js";
import { byteSize, shortened } from "../lib/format.js";
import { call, get } from "../lib/server.js";
import { table } from "../lib/table.js";

export function storedFiles() {
  const shown = h("div");

  async function list() {
    const files = await get("files");
    const remove = (id) => call("DELETE", `files/${id}`).then(list);
    const columns = [
      { title: "File", value: (file) => file.name, show: (name) => shortened(name, 26) },
      { title: "Size", value: (file) => file.size, show: byteSize },
      {
        title: "Action",
        value: (file) => file.id,
        show: (id) => action("Delete", shown, () => remove(id), "button.link"),
      },
    ];
    return files.length ? table("Stored files", columns, files).node : hint("None.");
  }

  const node = disclosure(
    "Files kept on the server",
    hint("Models, and jobs that have started, do not need them."),
    shown,
  );
  node.ontoggle = () => node.open && fill(shown, list);
  return node;
}
