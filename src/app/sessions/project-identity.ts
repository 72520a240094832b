import { dirname, relative } from "node:path";
import { bestEffort } from "../../store/disk.ts";
import { sha1 } from "../../store/git/object.ts";
import type { Placement } from "../../store/store.ts";
import type { App } from "../app.ts";

export interface WorkspacePlacement extends Placement {
  /** The git identity, the same on every machine. Absent without git or before the first commit. */
  project?: string;
}

/** Where a new session of this workspace belongs, and how to know the workspace again after it has moved. */
export async function placementOf(app: App): Promise<WorkspacePlacement> {
  const { workspace, store } = app;
  const local = localMark(app);
  if (!local) return { workspace };
  // Finding the root commit reads the project's whole history, so it is done once.
  const cached = `${store.cacheFolder}/projects/${sha1(`${workspace}\0${local}`)}`;
  let project = store.disk.read(cached)?.toString();
  if (!project) {
    const { projectIdentity } = await import("../../workspace/index.ts");
    const found = await projectIdentity(workspace, app.env);
    if (found) bestEffort(() => store.disk.replaceCache(cached, found));
    project = found;
  }
  return { workspace, project, marks: project ? [project, local] : [local] };
}

/** The `.git` entry itself, which a rename keeps. It is all that a project without commits has. */
function localMark({ workspace }: App): string | undefined {
  const { statSync } = process.getBuiltinModule("node:fs");
  for (let folder = workspace; ; folder = dirname(folder)) {
    const stats = statSync(`${folder}/.git`, { throwIfNoEntry: false });
    if (stats) return `inode ${stats.ino} ${stats.birthtimeMs} ${JSON.stringify(relative(folder, workspace))}`;
    if (folder === dirname(folder)) return undefined;
  }
}
