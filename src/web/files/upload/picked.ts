export interface Picked {
  /** From the folder that takes it. */
  names: [string, ...string[]];
  /** None for an empty folder. */
  file?: File;
}

export function fromInput({ files }: HTMLInputElement): Picked[] {
  return [...(files ?? [])].map((file) => {
    const [top, ...below] = file.webkitRelativePath.split('/');
    return { names: top ? [top, ...below] : [file.name], file };
  });
}

/** Call it within the event: afterwards the browser has emptied the list. */
export async function fromDrop({ items }: DataTransfer): Promise<Picked[]> {
  const tops = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const picked: Picked[] = [];
  for (const { entry, file } of tops) {
    if (entry?.isDirectory) await gather(entry, [entry.name], picked);
    else if (file) picked.push({ names: [file.name], file });
  }
  return picked;
}

async function gather(entry: FileSystemEntry, names: Picked['names'], into: Picked[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    into.push({ names, file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const before = into.length;
  // Chrome gives a hundred at a time.
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await next(); some.length > 0; some = await next()) {
    for (const child of some) await gather(child, [...names, child.name], into);
  }
  if (into.length === before) into.push({ names });
}
