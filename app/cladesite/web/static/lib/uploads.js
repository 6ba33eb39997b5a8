// Files that are stored on the server as soon as they are chosen.

import { dropZone } from "./controls.js";
import { chip, h, put } from "./dom.js";
import { fill } from "./feedback.js";
import { byteSize } from "./format.js";
import { upload } from "./server.js";

/** Uploads a file, with its progress shown in `place`. */
export function uploadShown(file, place) {
  const progress = h("progress", { max: 1, value: 0, ariaLabel: `Upload of ${file.name}` });
  put(place, h("small", `Uploading ${file.name}`), progress);
  return upload(file, (share) => (progress.value = share));
}

/** A drop zone that lists its stored files. `onChange` hears when one is added or removed. */
export function fileField(label, { multiple = false, onChange = () => {} } = {}) {
  const [chips, status] = [h("div.chips"), h("div")];
  let stored = [];

  function set(files) {
    stored = files;
    const remove = (file) => set(stored.filter((other) => other !== file));
    put(chips, ...stored.map((file) => chip(`${file.name} (${byteSize(file.size)})`, () => remove(file))));
    onChange(stored);
  }

  const add = (files) =>
    fill(status, async () => {
      const added = [];
      for (const file of multiple ? files : files.slice(0, 1)) added.push(await uploadShown(file, status));
      set(multiple ? [...stored, ...added] : added);
    });

  return {
    node: h("div.file-field", dropZone(label, add, { multiple }), status, chips),
    add,
    clear: () => set([]),
    files: () => stored,
    ids: () => stored.map((file) => file.id),
    id: () => stored[0]?.id,
  };
}
