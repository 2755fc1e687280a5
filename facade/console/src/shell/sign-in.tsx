import { useSignal } from "@preact/signals";
import type { Failure } from "../api/http";
import { signIn } from "../state/link";
import { Field, Form } from "../ui/form";
import { Problem } from "../ui/states";
import { Logo } from "./logo";

export function SignIn({ refusal }: { refusal: Failure }) {
  const token = useSignal("");
  async function submit() {
    // People paste the whole link as often as the token.
    const given = token.value.trim();
    const inLink = /[?&]access_token=([^&\s]+)/.exec(given)?.[1];
    if (!/^[ -~]+$/.test(given))
      throw new Error("That is no token: it has characters that none has.");
    await signIn(inLink ? decodeURIComponent(inLink) : given).catch((failure: Failure) => {
      throw failure.code === "UNAUTHENTICATED" ? new Error("That token is not valid.") : failure;
    });
  }
  return (
    <main class="sign-in">
      <Logo />
      <h1>Sign in to Clawplane</h1>
      {refusal.code === "FORBIDDEN" && <Problem failure={refusal} />}
      {location.hash === "#link-refused" && (
        <Problem failure={{ message: "That link's token is not valid, or has been revoked." }} />
      )}
      <Form submit="Sign in" onSubmit={submit}>
        <Field label="Token or sign-in link" type="password" value={token} required />
      </Form>
      <p class="muted">
        Clawplane prints its sign-in link when it starts. The token is also in{" "}
        <code>~/.clawplane/admin-token</code>.
      </p>
    </main>
  );
}
