import { Plug } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { post } from "../chat/outbox";
import { agentPath } from "../paths";
import { findAgent, profiles } from "../state/fleet";
import { can } from "../state/link";
import { Button, LinkButton } from "../ui/buttons";

/** Shown until there is a runtime besides the demo. */
export function Welcome() {
  const { route } = useLocation();
  const all = profiles.data.value;
  if (!all?.every((profile) => profile.kind === "demo" && !profile.url)) return null;
  const operator = { profile: all[0]?.name ?? "", agentId: "operator" };
  function tryOut() {
    post({ ...operator, sessionKey: "agent:operator:main" }, "Clean up the build folder");
    route(agentPath(operator));
  }
  return (
    <section class="card welcome" aria-label="Welcome">
      <h2>Your control plane is running</h2>
      <p class="muted">
        The demo agents below are scripts, and need no model or key. Talk to one, then bring your
        own: OpenClaw, Hermes, Claude Code, Anthropic, OpenRouter or a local model.
      </p>
      <div class="row wrap">
        {can("admin") && (
          <LinkButton tone="primary" icon={Plug} href="/settings/new-profile">
            Add a runtime
          </LinkButton>
        )}
        {can("operator") && findAgent(operator) && (
          <Button onClick={tryOut}>Try an approval</Button>
        )}
      </div>
    </section>
  );
}
