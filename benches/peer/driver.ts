// Runs in the page, and has the peer do what "rolling update" and "idle hour" in rollout/cases.rs have us do.
import { BaseImage, Cluster, type ProcessContext } from "@ngrok/webernetes";

/** The peer cannot jump to its next timer. Shorter steps cost it more, and at a second its kubelets can stall. */
const STEP_MILLISECONDS = 100;

function demo(tag: string) {
  return class extends BaseImage {
    static readonly imageName = "demo";
    static readonly imageVersion = tag;
    readonly defaultCommand = ["demo"];

    override async exec(process: ProcessContext) {
      process.listenHttp(8080, async () => ({ status: 200, body: "ok" }));
      return process.waitUntilKilled();
    }
  };
}

/** Lets every pending promise run, without the pause that setTimeout adds. */
const nextTask = () => (globalThis as unknown as { scheduler: { yield(): Promise<void> } }).scheduler.yield();

export class Peer {
  readonly #cluster: Cluster;
  /** The image of each pod. */
  readonly #images = new Map<string | undefined, string | undefined>();
  #available = 0;

  constructor(nodes: number) {
    this.#cluster = new Cluster({ nodes });
  }

  async start() {
    for (const tag of ["v1", "v2"]) this.#cluster.registerImage(demo(tag));
    this.#cluster.pause();
    await this.#cluster.init();
    const scope = { namespace: "default" };
    this.#cluster.informer(
      "deployments",
      (_, { status }) => {
        this.#available = status?.availableReplicas ?? 0;
      },
      scope,
    );
    this.#cluster.informer(
      "pods",
      (change, { metadata, spec }) => {
        if (change === "delete") this.#images.delete(metadata?.name);
        else this.#images.set(metadata?.name, spec?.containers[0]?.image);
      },
      scope,
    );
  }

  /** Ends when all pods are of this image and available. */
  async rollOut(replicas: number, image: string) {
    const [metadata, labels] = [{ name: "web" }, { app: "web" }];
    const container = {
      name: "web",
      image,
      readinessProbe: { httpGet: { path: "/ready", port: 8080 }, periodSeconds: 5 },
      livenessProbe: { httpGet: { path: "/healthz", port: 8080 }, periodSeconds: 10 },
    };
    const template = { metadata: { labels }, spec: { containers: [container] } };
    await this.#cluster.apply([
      {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata,
        spec: { replicas, selector: { matchLabels: labels }, template },
      },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata,
        spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
      },
    ]);
    const isDone = () =>
      this.#available === replicas &&
      this.#images.size === replicas &&
      [...this.#images.values()].every((own) => own === image);
    while (!isDone()) await this.#step();
  }

  async idle(seconds: number) {
    for (let left = seconds * 1000; left > 0; left -= STEP_MILLISECONDS) await this.#step();
  }

  async readyEndpoints() {
    const slices = await this.#cluster.api.discoveryv1.listNamespacedEndpointSlice({ namespace: "default" });
    return slices.items.flatMap(({ endpoints }) => endpoints ?? []).filter(({ conditions }) => conditions?.ready)
      .length;
  }

  /** A paused clock keeps watch events in a private queue until its next step, so steps of no time empty that. */
  async #step() {
    const { clock } = this.#cluster;
    const queued = (clock as unknown as { microtasks: unknown[] }).microtasks;
    let milliseconds = STEP_MILLISECONDS;
    do {
      clock.step(milliseconds);
      milliseconds = 0;
      await nextTask();
    } while (queued.length > 0);
  }
}
