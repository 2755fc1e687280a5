import { Bot, Brain, ChartColumn, Inbox, ListChecks, Search, Settings } from "lucide-preact";

export const DESTINATIONS = [
  { href: "/", label: "Fleet", icon: Bot },
  { href: "/inbox", label: "Inbox", icon: Inbox },
  { href: "/work", label: "Work", icon: ListChecks },
  { href: "/memory", label: "Memory", icon: Brain },
  { href: "/usage", label: "Usage", icon: ChartColumn },
  { href: "/search", label: "Search", icon: Search },
  { href: "/settings", label: "Settings", icon: Settings },
];
