// A folder or several loose files reach the server as one tar, which keeps their paths.
// A tar needs no checksum of its files, so the browser reads them only as it sends them.
const BLOCK = 512;
const form = document.querySelector("[data-packs-files]");
const input = form.querySelector("[name=file]");
const folderInput = form.querySelector("[webkitdirectory]");
const note = form.querySelector("[data-packed]");
const encoder = new TextEncoder();
const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);

function header(size, type) {
  const block = new Uint8Array(BLOCK);
  const put = (offset, text) => block.set(encoder.encode(text), offset);
  const octal = (number, digits) => number.toString(8).padStart(digits, "0");
  put(0, "file");
  put(124, octal(size, 11));
  put(148, " ".repeat(8) + type);
  put(257, "ustar\x0000");
  put(148, `${octal(block.reduce((sum, byte) => sum + byte, 0), 6)}\0`);
  return block;
}

/** A path of any length goes into a PAX record, which begins with its own length. */
function partsOf([path, file]) {
  const size = encoder.encode(` path=${path}\n`).length;
  const record = encoder.encode(`${size + String(size + String(size).length).length} path=${path}\n`);
  const named = [header(record.length, "x"), record, padding(record.length)];
  return [...named, header(file.size, "0"), file, padding(file.size)];
}

function take(entries) {
  const tops = new Set(entries.map(([path]) => (path.includes("/") ? path.split("/")[0] : "")));
  const name = (tops.size === 1 && [...tops][0]) || "pictures";
  const isOneFile = entries.length === 1 && !entries[0][0].includes("/");
  const parts = [...entries.flatMap(partsOf), new Uint8Array(2 * BLOCK)];
  const chosen = new DataTransfer();
  if (entries.length) chosen.items.add(isOneFile ? entries[0][1] : new File(parts, `${name}.tar`));
  input.files = chosen.files;
  note.textContent = isOneFile ? "" : `${entries.length.toLocaleString("en")} files, as one archive.`;
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const [reader, found] = [entry.createReader(), []];
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let children = await next(); children.length; children = await next()) {
    for (const child of children) found.push(await filesUnder(child));
  }
  return found.flat();
}

const withPaths = (files) => [...files].map((file) => [file.webkitRelativePath || file.name, file]);

async function catchFiles(event) {
  const { items, files } = event.dataTransfer ?? event.clipboardData;
  if (!files.length) return;
  event.preventDefault();
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return take(withPaths(files));
  try {
    take((await Promise.all(entries.map(filesUnder))).flat());
  } catch {
    note.textContent = "The browser could not read that folder.";
  }
}

input.multiple = true;
form.querySelector("[data-chooses-folder]").addEventListener("click", () => folderInput.click());
for (const chooser of [input, folderInput]) {
  chooser.addEventListener("change", () => take(withPaths(chooser.files)));
}
document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", catchFiles);
document.addEventListener("paste", catchFiles);
