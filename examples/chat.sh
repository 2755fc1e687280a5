#!/bin/sh
# Lists the agents, sends one a message, and allows the command that it asks to run.
# It needs grpcurl and jq, and no copy of the protos.
set -eu

call() {
  grpcurl -plaintext -expand-headers -H 'authorization: Bearer ${CLAWPLANE_TOKEN}' -d "$2" \
    "${CLAWPLANE_ADDRESS:-127.0.0.1:7781}" "clawplane.v1.$1"
}

call AgentService/ListAgents '{}' | jq -r '"Agents: " + ([.agents[] | .profile + "/" + .agent_id] | join(" "))'

run=$(call RunService/SendMessage '{"profile": "demo", "session_key": "agent:operator:main",
  "message": "Clean up", "idempotency_key": "'"$(date +%s)-$$"'"}' | jq -c '{profile, run_id}')

until approval=$(call ApprovalService/ListApprovals '{"profile": "demo", "state": "APPROVAL_STATE_PENDING"}' |
  jq -ce --argjson run "$run" '.approvals[]? | select(.run_id == $run.run_id)') && [ -n "$approval" ]; do
  sleep 1
done
printf '%s' "$approval" | jq -r '"Allowing: " + .command'
call ApprovalService/ResolveApproval \
  "$(printf '%s' "$approval" | jq -c '{profile, id, decision: "DECISION_ALLOW_ONCE"}')" >/dev/null

call EventService/WatchRun "$run" | jq -r 'select(.run) | "Reply: " + .run.text'
