// Written by `aletheia init`, which keeps only your changes to FLAGS.
// It passes opencode's events to `aletheia hook`, and the answers to the model.
import { execFile } from "node:child_process";

const FLAGS = [];
const TIMEOUT_MS = 10_000;

// Resolves to the hook's reply. Whatever goes wrong, that is empty and the agent goes on.
function runHook(event) {
  return new Promise((resolve) => {
    const command = ["hook", "--client", "opencode", ...FLAGS];
    const child = execFile("aletheia", command, { timeout: TIMEOUT_MS }, (_error, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({});
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  }).catch(() => ({}));
}

export const Aletheia = async ({ client, directory }) => {
  const identities = new Map();
  const restored = new Map(); // what was sent again after a session's last compaction
  const started = new Set();
  const prolonged = new Set(); // sessions whose turn we have prolonged
  const interrupted = new Set();

  // A subagent has a session of its own, but belongs to its parent's conversation.
  async function identity(id) {
    if (!identities.has(id)) {
      const session = await client.session.get({ path: { id } }).catch(() => ({}));
      const parent = session.data?.parentID;
      identities.set(id, parent ? { ...(await identity(parent)), agent_id: id } : { session_id: id });
    }
    return identities.get(id);
  }

  async function send(id, name, fields) {
    const common = { client: "opencode", hook_event_name: name, cwd: directory };
    return runHook({ ...common, ...(await identity(id)), ...fields });
  }

  async function contextFor(id, name, fields) {
    return (await send(id, name, fields)).hookSpecificOutput?.additionalContext ?? "";
  }

  async function contextForPrompt(id, prompt, agent) {
    if ((await identity(id)).agent_id) {
      return contextFor(id, "SubagentStart", { prompt, agent_type: agent });
    }
    const opening = started.has(id) ? "" : await contextFor(id, "SessionStart", { source: "resume" });
    started.add(id);
    return [opening, await contextFor(id, "UserPromptSubmit", { prompt })].join("\n\n").trim();
  }

  async function onIdle(id) {
    if ((await identity(id)).agent_id) return;
    const mustRest = prolonged.has(id) || interrupted.has(id);
    const { reason } = await send(id, "Stop", { stop_hook_active: mustRest });
    if (reason && !mustRest) {
      prolonged.add(id);
      const parts = [{ type: "text", text: reason, synthetic: true }];
      await client.session.promptAsync({ path: { id }, body: { parts } }).catch(() => {});
    }
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      prolonged.delete(sessionID);
      interrupted.delete(sessionID);
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await contextForPrompt(sessionID, prompt, message.agent);
      const last = typed.at(-1);
      if (text) parts.push({ ...last, id: `${last.id}a`, text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (tool !== "task") return;
      await send(sessionID, "PreToolUse", { tool_name: tool, tool_use_id: callID, tool_input: args });
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!result) return;
      const use = { tool_name: tool, tool_use_id: callID, tool_input: args };
      const text = result.metadata?.exit
        ? await contextFor(sessionID, "PostToolUseFailure", { ...use, error: result.output })
        : await contextFor(sessionID, "PostToolUse", use);
      if (!text) return;
      // An MCP tool's result is still as its server sent it.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      restored.set(sessionID, await contextFor(sessionID, "SessionStart", { source: "compact" }));
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (restored.get(sessionID)) system.push(restored.get(sessionID));
    },

    event: async ({ event }) => {
      if (event.type === "session.error") interrupted.add(event.properties.sessionID);
      if (event.type === "session.idle") await onIdle(event.properties.sessionID);
    },
  };
};
