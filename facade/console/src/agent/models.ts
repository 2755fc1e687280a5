// The models that a profile offers, each named `provider/id`.

import { read } from "../api/http";
import type { Model } from "../api/schema";
import { isConnected, offers } from "../state/fleet";
import { useResource } from "../state/resource";
import type { Option } from "../ui/form";

export function useModels(profile: string): Model[] | undefined {
  const asks = offers(profile, "models") && isConnected(profile);
  const load = async () => (asks ? (await read("models", { profile })).models : []);
  return useResource([profile, asks], load).data.value;
}

/** Runtimes name a model with its provider in some places, and without in others. */
export function qualified(models: Model[], name?: string | null, provider?: string): string {
  if (!name) return "";
  const found = models.find(
    (model) => model.id === name && (provider ?? model.provider) === model.provider,
  );
  return found ? `${found.provider}/${name}` : provider ? `${provider}/${name}` : name;
}

export function modelOptions(models: Model[], current: string): Option[] {
  const several = new Set(models.map((model) => model.provider)).size > 1;
  const options = models.map(({ provider, id }): Option => {
    const name = `${provider}/${id}`;
    return [name, several ? name : id];
  });
  const listed = options.some(([name]) => name === current);
  return listed ? options : [[current, current || "Default model"], ...options];
}
