import { CoppiceError } from "../../core/errors.ts";
import type { App } from "../app.ts";
import { agentFilesIn } from "./project-settings.ts";

export interface Agent {
  name: string;
  description: string;
  prompt: string;
  model?: string;
  /** Names of the tools it gets, in which `*` ends a prefix. All when absent. */
  tools?: string[];
  /** What is wrong with its file. Only using this agent fails. */
  problem?: CoppiceError;
}

export const DEFAULT_AGENT = "build";
const READING_TOOLS: readonly string[] = ["read", "grep", "glob", "recall"];

const BUILT_IN: Agent[] = [
  {
    name: "build",
    description: "Reads, edits and runs things",
    prompt: `Carry the task through. Read before you change, follow the project's conventions, make the smallest change \
that does the job, and check it by running the project's tests where you can. Say plainly what you did and did not do.`,
  },
  {
    name: "plan",
    description: "Only reads, then proposes a design to approve",
    tools: [...READING_TOOLS],
    prompt: `You can only read. Study the code that matters, ask if something essential is unclear, then propose one \
design: the approach and why, the files to change, the steps in order, the risks, and how it will be tested. Once the \
user approves it, another agent builds it from this conversation.`,
  },
  {
    name: "explore",
    description: "Only reads, to answer a question about the code",
    tools: [...READING_TOOLS],
    prompt: `You can only read. Search widely, read what is needed, and answer with the conclusion first, giving \
paths and line numbers. Say what you looked for and did not find.`,
  },
];

/** The built-in agents, overridden by the user's, and those by a trusted project's. */
export async function loadAgents(app: App): Promise<Map<string, Agent>> {
  const { disk, home, project } = app;
  const own = agentFilesIn(disk, home);
  const files: [string, Uint8Array | undefined][] = own.map((name) => {
    const path = `${home}/agents/${name}`;
    return [path, disk.read(path)];
  });
  for (const [name, data] of project.trusted ? project.files : []) {
    if (name.startsWith("agents/")) files.push([`${project.folder}/${name}`, data]);
  }
  const agents = [...BUILT_IN];
  if (files.length > 0) {
    const { parseAgentFile } = await import("./agent-file.ts");
    agents.push(...files.map(([path, data]) => parseAgentFile(path, data)));
  }
  return new Map(agents.map((agent) => [agent.name, agent]));
}

export async function findAgent(app: App, name: string): Promise<Agent> {
  const agents = await loadAgents(app);
  const agent = agents.get(name.toLowerCase());
  if (agent?.problem) throw agent.problem;
  if (agent) return agent;
  const untrusted = app.project.trusted ? "" : " This project's own need `coppice trust`.";
  throw new CoppiceError("not-found", `There is no agent ${JSON.stringify(name)}`, {
    hint: `The agents are ${[...agents.keys()].join(", ")}.${untrusted}`,
  });
}
