// Lists the agents, sends one a message, and allows the command that it asks to run.

import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { AgentService } from "./gen/clawplane/v1/agent_pb.js";
import { ApprovalService, ApprovalState, Decision } from "./gen/clawplane/v1/approval_pb.js";
import { EventService } from "./gen/clawplane/v1/event_pb.js";
import { RunService } from "./gen/clawplane/v1/run_pb.js";

const transport = createGrpcTransport({
  baseUrl: `http://${process.env.CLAWPLANE_ADDRESS ?? "127.0.0.1:7781"}`,
});
const auth = { headers: { authorization: `Bearer ${process.env.CLAWPLANE_TOKEN}` } };

const { agents } = await createClient(AgentService, transport).listAgents({}, auth);
console.log("Agents:", ...agents.map((agent) => `${agent.profile}/${agent.agentId}`));

const { profile, runId } = await createClient(RunService, transport).sendMessage(
  {
    profile: "demo",
    sessionKey: "agent:operator:main",
    message: "Clean up",
    idempotencyKey: crypto.randomUUID(),
  },
  auth,
);

const updates = createClient(EventService, transport).watchRun({ profile, runId }, auth);
for await (const { events, run } of updates) {
  for (const { body } of events) {
    const view = body.case === "gatewayEvent" ? body.value.view : undefined;
    if (view?.case === "approval" && view.value.state === ApprovalState.PENDING) {
      console.log("Allowing:", view.value.command);
      const answer = { profile, id: view.value.id, decision: Decision.ALLOW_ONCE };
      await createClient(ApprovalService, transport).resolveApproval(answer, auth);
    }
  }
  if (run) console.log("Reply:", run.text);
}
