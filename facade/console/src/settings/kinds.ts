// What the form asks for, for each kind of runtime. A field that a kind lacks is not shown.

export interface Kind {
  title: string;
  text: string;
  url?: { example: string; hint: string; optional?: boolean };
  token?: { label: string; hint?: string };
  model?: { example: string };
  folder?: string;
}

const FROM_HERE = "As seen from the machine that runs Clawplane: localhost is that machine.";
const ELSEWHERE = { hint: "Only for a proxy or another server.", optional: true };
const MODEL_SERVER = {
  url: { example: "http://localhost:11434", hint: FROM_HERE },
  token: { label: "API key", hint: "Only if the server wants one." },
  model: { example: "The first that it lists" },
};

export const KINDS: Record<string, Kind | undefined> = {
  openclaw: {
    title: "OpenClaw",
    text: "A gateway, here or far away",
    url: {
      example: "ws://localhost:18789",
      hint: `${FROM_HERE} For another host, use its wss:// address or an SSH tunnel.`,
    },
    token: { label: "Token", hint: "It is gateway.auth.token in ~/.openclaw/openclaw.json." },
    folder: "The gateway's ~/.openclaw, if it is on this machine. Images and the trash use it.",
  },
  hermes: {
    title: "Hermes",
    text: "Its API server",
    url: {
      example: "http://localhost:8642",
      hint: `Start it with API_SERVER_ENABLED=true. ${FROM_HERE}`,
    },
    token: { label: "API key", hint: "Its API_SERVER_KEY." },
  },
  "claude-code": {
    title: "Claude Code",
    text: "Run on this machine",
    url: { example: "https://api.anthropic.com", ...ELSEWHERE },
    token: { label: "API key", hint: "An Anthropic API key, not a claude.ai login." },
    model: { example: "claude-sonnet-4-5" },
    folder: "Where its agents work. Without one, each gets an empty folder.",
  },
  anthropic: {
    title: "Anthropic",
    text: "Claude models, by API",
    url: { example: "https://api.anthropic.com", ...ELSEWHERE },
    token: { label: "API key" },
    model: { example: "claude-sonnet-4-5" },
  },
  openrouter: {
    title: "OpenRouter",
    text: "Many models, by API",
    url: { example: "https://openrouter.ai", ...ELSEWHERE },
    token: { label: "API key" },
    model: { example: "anthropic/claude-sonnet-4.5" },
  },
  local: { title: "Local model", text: "Ollama, vLLM or llama.cpp", ...MODEL_SERVER },
  custom: { title: "Custom", text: "An orchestrator of your own", ...MODEL_SERVER },
  claw3d: { title: "Claw3D", text: "One of its runtimes", ...MODEL_SERVER },
  demo: { title: "Demo", text: "Scripted agents" },
};
