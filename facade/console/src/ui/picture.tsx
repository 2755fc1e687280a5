import { useSignal } from "@preact/signals";
import { ImageOff } from "lucide-preact";
import { withQuery } from "../api/http";

/** An image on the runtime's host. Its height is fixed, so that nothing moves when it arrives. */
export function Picture(props: { profile: string; path: string; name?: string }) {
  const { profile, path } = props;
  const failed = useSignal(false);
  const inline = path.startsWith("data:");
  const name = props.name || (inline ? "Image" : path);
  const source = inline ? path : withQuery("/api/runtime/media", { profile, path });
  if (failed.value)
    return (
      <span class="picture missing">
        <ImageOff />
        {name} cannot be shown. The profile's folder has to hold it.
      </span>
    );
  const fail = () => {
    failed.value = true;
  };
  return (
    <a class="picture" href={inline ? undefined : source} target="_blank" rel="noopener">
      <img src={source} alt={name} loading="lazy" onError={fail} />
    </a>
  );
}
