// A process that works on a session until it is killed or has done its rounds. It prints what the store acknowledged.
import fs from "node:fs";
import { Store } from "../../dist/store.js";

const [root, id, name, role, rounds] = process.argv.slice(2);
const store = new Store({ fs, root });
const session = store.open(id);
const report = (owner, commit) => fs.writeSync(1, `${owner.id} ${commit}\n`);

function turn(text, files = []) {
  session.settle();
  session.beginTurn();
  report(session, session.append({ kind: "user", text }).commit);
  report(session, session.append({ kind: "assistant", text }, { files }).commit);
  session.endTurn();
  session.tidy();
}

function derive(how) {
  session.settle();
  const child = how === "fork" ? store.fork(session, session.head) : store.clone(session);
  report(child, child.head);
}

const someFiles = (text) =>
  ["a/b/c", "d/e"].map((path) => ({ path, content: { mode: "file", data: Buffer.from(path + text) } }));

for (let round = 0; round < Number(rounds); round++) {
  const text = `${name} ${round}`;
  const lot = round === 0 ? 1 : Math.random();
  if (role === "forker") derive("fork");
  else if (role === "writer" || lot > 0.3) turn(text, round % 3 === 1 ? someFiles(text) : []);
  else if (lot > 0.2) session.switchTo(session.createBranch("rewound", session.resolve("HEAD~2")));
  else if (lot > 0.1) session.rename(text);
  else derive(lot > 0.05 ? "fork" : "clone");
}
