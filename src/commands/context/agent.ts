import { findAgent, loadAgents } from "../../app/agents.ts";
import { pickOne } from "../../app/interaction.ts";
import { changeSettings } from "../../app/settings.ts";
import { activeAgent } from "../../app/turn.ts";
import { defineCommand } from "../command.ts";
import { bold, dim, table } from "../style.ts";

export default defineCommand({
  summary: "List the agents, or change the agent for future turns",
  details: "To route one message only, start it with `@name`.",
  arguments: { name: { describe: "The agent", optional: true } },
  async run(context, input) {
    const { app, chat, ui, surface } = context;
    await (input.name && surface === "shell" ? context.session() : context.sessionIfAny());
    const agents = [...(await loadAgents(app)).values()].map(({ prompt: _, ...agent }) => agent);
    const current = (await activeAgent(chat)).name;
    if (!input.name && surface !== "chat") return { agent: current, agents };

    const choices = agents.map(({ name, description }) => ({ value: name, label: name, detail: description }));
    const selected = agents.findIndex(({ name }) => name === current);
    const name = input.name ?? (await pickOne(ui, { title: "Choose an agent", choices, selected }, "Name one."));
    const agent = await findAgent(app, name.replace(/^@/, ""));
    changeSettings(chat, { agent: agent.name }, `Agent ${agent.name}`);
    // The agent's own model now wins over one that was chosen before.
    if (agent.model && chat.session) chat.chosen.model = undefined;
    return { agent: agent.name, agents: undefined };
  },
  render: ({ agent, agents }) =>
    agents
      ? table(
          agents.map(({ name, description }) => [name === agent ? bold(`* ${name}`) : `  ${name}`, dim(description)]),
        )
      : `Agent ${agent}`,
});
