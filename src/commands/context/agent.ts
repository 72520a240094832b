import { changeAgent } from "../../app/chat/settings.ts";
import { DEFAULT_AGENT, findAgent, loadAgents } from "../../app/config/agents.ts";
import { pickOne } from "../../app/interaction.ts";
import { defineCommand } from "../command.ts";
import { bold, dim, table } from "../style.ts";

export default defineCommand({
  summary: "List the agents, or change the agent for future turns",
  details: "To route one message only, start it with `@name`.",
  arguments: { name: { describe: "The agent", optional: true } },
  async run(context, input) {
    const { app, chat, ui, surface } = context;
    await (input.name && surface === "shell" ? context.session() : context.sessionIfAny());
    const agents = [...(await loadAgents(app)).values()].map(({ prompt: _, problem: __, ...agent }) => agent);
    // Not `activeAgent`, which fails if that agent's file is broken: this is the way off it.
    const current = chat.settings.agent ?? (await app.config()).agent ?? DEFAULT_AGENT;
    if (!input.name && surface !== "chat") return { agent: current, agents };

    const choices = agents.map(({ name, description }) => ({ value: name, label: name, detail: description }));
    const selected = agents.findIndex(({ name }) => name === current);
    const name = input.name ?? (await pickOne(ui, { title: "Choose an agent", choices, selected }, "Name one."));
    const agent = await findAgent(app, name.replace(/^@/, ""));
    changeAgent(chat, agent);
    return { agent: agent.name, agents: undefined };
  },
  render: ({ agent, agents }) =>
    agents
      ? table(
          agents.map(({ name, description }) => [name === agent ? bold(`* ${name}`) : `  ${name}`, dim(description)]),
        )
      : `Agent ${agent}`,
});
