// What rollout-lab.js offers. It ships as rollout-lab.d.ts, and docs/embedding.md explains it.

export interface Outcome {
  /** Standard output and error together, in order. */
  output: string;
  /** That of the last command, or 130 if the script was interrupted. */
  status: number;
}

export interface Lab {
  /** Runs a shell script in virtual time. Files, variables and the cluster carry over to the next call. */
  run(script: string): Outcome;
  /** Gives the lab's memory back at once, where garbage collection would take its time. */
  free(): void;
}

/** A lab with no page. */
export function createLab(options?: { seed?: number | bigint }): Promise<Lab>;

/** None of them bubbles. */
export interface RolloutLabEvents {
  ready: CustomEvent<null>;
  play: CustomEvent<null>;
  pause: CustomEvent<null>;
  timeupdate: CustomEvent<{ time: number }>;
  /** Some object in the cluster has changed. */
  clusterchange: CustomEvent<null>;
  /** A command has started, whether from the reader, a button or a script. */
  command: CustomEvent<{ command: string }>;
  /** The lab could not start, or its engine has stopped. */
  failure: CustomEvent<{ message: string }>;
}

/** A method starts the lab if need be, and is rejected if that fails or the element is removed meanwhile. */
export interface RolloutLabControls {
  /** Seconds on the lab's clock. */
  readonly time: number;
  readonly paused: boolean;
  /** Runs a script in the terminal. Its waits pass on the lab's clock, so not while that is paused. */
  run(script: string): Promise<Outcome>;
  /** Writes a tab, `manifest.yaml` by default, and applies it. */
  apply(manifest: string, file?: string): Promise<Outcome>;
  play(): Promise<void>;
  pause(): Promise<void>;
  /** Rewinds, or runs ahead, to a time on the lab's clock. */
  seek(seconds: number): Promise<void>;
  reset(): Promise<void>;
}

export type RolloutLabElement = Listeners & RolloutLabControls & HTMLElement;

declare global {
  interface HTMLElementTagNameMap {
    "rollout-lab": RolloutLabElement;
  }
}

interface Listeners {
  addEventListener<Type extends keyof RolloutLabEvents>(
    type: Type,
    listener: (event: RolloutLabEvents[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  removeEventListener<Type extends keyof RolloutLabEvents>(
    type: Type,
    listener: (event: RolloutLabEvents[Type]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
}
