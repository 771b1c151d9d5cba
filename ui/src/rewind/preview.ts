// What a rewind's preview means for the choices that the user has.
import type { RestoredFile, RewindPreview } from "../generated/protocol";

export type FileGroup = { commands: string[]; files: RestoredFile[] };

/** Each file once, under the commands during which it changed. What only file tools changed comes first. */
export function groupByCommands(files: RestoredFile[]): FileGroup[] {
  const groups = new Map<string, FileGroup>([["[]", { commands: [], files: [] }]]);
  // A conflict must not lie behind "Show more".
  for (const file of files.toSorted((a, b) => Number(b.conflict) - Number(a.conflict))) {
    const key = JSON.stringify(file.commands);
    const group = groups.get(key) ?? { commands: file.commands, files: [] };
    group.files.push(file);
    groups.set(key, group);
  }
  return [...groups.values()].filter((group) => group.files.length > 0);
}

export function needsForce({ files, head_moved, expired }: RewindPreview, leftOut: ReadonlySet<string>): boolean {
  return expired > 0 || files.some(({ path, conflict }) => !leftOut.has(path) && (conflict || head_moved !== null));
}
