// The server's key: asked for when a request is refused, and kept until the tab closes.

const STORED = "cladesite-key";
const dialog = document.getElementById("key-dialog");
let asking;

/** The Authorization header, or null while no key is known. */
export function authorization() {
  const key = sessionStorage.getItem(STORED);
  // A header holds bytes, and the server expects those of UTF-8.
  return key && `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`;
}

/** Resolves to whether a key was entered. Requests that are refused together share one question. */
export function askForKey(cause) {
  asking ??= new Promise((resolve) => {
    const form = dialog.querySelector("form");
    form.reset();
    document.getElementById("key-cause").textContent = cause;
    dialog.returnValue = "";
    dialog.onclose = () => {
      const entered = dialog.returnValue === "entered";
      if (entered) sessionStorage.setItem(STORED, form.elements.key.value.trim());
      asking = undefined;
      resolve(entered);
    };
    dialog.showModal();
  });
  return asking;
}

/** Show `button` once the server is known to want a key, so that a predict-only key can be swapped. */
export function offerKeyChange(button) {
  button.hidden = !authorization();
  dialog.addEventListener("close", () => (button.hidden = false));
  button.onclick = async () => {
    if (await askForKey("Enter another key. The page then starts afresh.")) location.reload();
  };
}
