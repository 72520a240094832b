import type { JSX } from "preact";

const PATHS = {
  logo: "M8 15V1M8 13C4 12 3 8 3 4M8 13c4-1 5-5 5-9",
  list: "M2.5 4h11M2.5 8h11M2.5 12h11",
  graph: "M4.5 1.5v13M4.5 11c0-4 7-2 7-6M11.5 5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3",
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  send: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
  down: "M8 3v10M3.5 8.5 8 13l4.5-4.5",
  stop: "M4.5 4.5h7v7h-7z",
  rewind: "M2.5 3v3.5H6M2.8 6.5A5.4 5.4 0 1 1 2.9 10",
  compare: "M2 3h12v10H2zM8 3v10",
  chevron: "M6 4l4 4-4 4",
  back: "M10 4 6 8l4 4",
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  name: keyof typeof PATHS;
  label: string;
  class?: string;
  disabled?: boolean;
  onClick(): void;
}): JSX.Element {
  const { name, label, disabled, onClick } = props;
  return (
    <button
      type="button"
      class={`square ${props.class ?? ""}`}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={name} />
    </button>
  );
}
