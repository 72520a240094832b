import fs from "node:fs";
import { coppice, folder, git, workspace } from "../bench.ts";
import { longSession, openStore } from "../fixtures.ts";
import { clocked, count, heading, medians, row, run, timed } from "../measure.ts";

const SESSIONS = 1000;

function bareRemote(name: string) {
  const path = folder(`${name}.git`);
  git(path, "init", "-q", "--bare");
  return path;
}

async function pushingOneTurn(messages: number) {
  const home = folder(`home-push-${messages}`);
  fs.cpSync((await longSession(messages, "imported")).home, home, { recursive: true });
  // The real messages hold a few strings that look like secrets, which a user would allow after a look.
  const push = coppice(home, "push", bareRemote(`remote-${messages}`), "--yes");
  for (;;) {
    const refusal = await run(push).then(() => "", String);
    const fingerprints = refusal.match(/(?<=fingerprint )[0-9a-f]{12}/g);
    if (!refusal) break;
    if (!fingerprints) throw new Error(refusal);
    await run(coppice(home, "allow", ...fingerprints));
  }
  return async () => {
    await run(coppice(home, "-c", "one more turn"));
    return timed(push)();
  };
}

export default async function sharing() {
  heading("Sharing, with a bare repository on disk");
  const [long, short] = await medians(9, await pushingOneTurn(20_000), await pushingOneTurn(100));
  row("Push one new turn of 20,000 messages", "ms", long, "of 100", short, 1.5);

  const [home, remote] = [folder("home-sync"), bareRemote("remote-sync")];
  const store = openStore(home);
  for (let n = 0; n < SESSIONS; n++)
    store.create({ name: `session ${n}`, workspace }).append({ kind: "user", text: `prompt ${n}` });
  await run(coppice(home, "sync", remote, "--all", "--yes"));
  const [sync, listing, startUp] = await medians(
    9,
    timed(coppice(home, "sync", remote)),
    clocked(() => git(workspace, "ls-remote", remote)),
    timed(coppice(home, "version")),
  );
  row(
    `Sync ${count(SESSIONS)} unchanged sessions`,
    "ms",
    sync,
    "3 × `git ls-remote` + our start-up",
    3 * listing + startUp,
    1,
  );
}
