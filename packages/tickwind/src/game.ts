// Describing a game.

import type { Audience, GameCalls, LobbySettings, Phase, StoreAnswer } from "./engine/built-in.ts";
import { call, io, next, push } from "./engine/cells.ts";
import { codecOf } from "./engine/codec.ts";
import { addMethods, engineFunction, type Method, numberOf } from "./engine/functions.ts";
import { type Kind, parseEngines } from "./engine/kind.ts";
import { addScript, finished, type Script } from "./engine/scripts.ts";
import { systemsOf } from "./world/behaviour.ts";
import { beginWith, declared, type Slot, slotOf } from "./world/component.ts";
import { type Authority, frame, type Frame, game, type Observer, type Predicted } from "./world/contexts.ts";
import { readOnly } from "./world/loans.ts";
import { forgetRungTimers } from "./world/timers.ts";
import type { AnyComponent, Draft, Entity, Frozen, ValueOf } from "./world/types.ts";

type RoundHook = (game: Authority, players: Entity[]) => void;

const [ARGUMENTS, ANSWER, ANSWER_INPUT] = ["arguments", "answer", "answerInput"].map((name) => numberOf("raw", name));
const setup = (name: string, ...given: unknown[]): unknown => engineFunction("setup", name)(...given);

/** The function's own name, or else that of the method which took it. */
function scriptOf(method: string, given: unknown, body: (entity: Entity) => unknown, answers = false): Script {
  if (typeof given !== "function") throw new TypeError(`\`${method}\` takes a function, and not ${String(given)}`);
  return addScript(given.name || method, (subject) => {
    const result = finished(body(subject as Entity));
    return answers && result === true;
  });
}

/** Leaves what the running script was called with to be read. */
function fetchArguments(): void {
  io.at = 0;
  call(ARGUMENTS);
}

/** A script that answers with an input. */
export function inputScript(method: string, slot: Slot, given: unknown, make: (entity: Entity) => unknown): Script {
  return scriptOf(method, given, (entity) => {
    const input = slot.codec.complete(finished(make(entity)), slot.name);
    beginWith(slot);
    slot.codec.write(input);
    call(ANSWER_INPUT);
    return true;
  }, true);
}

/** Tells the engine of a game, for its next call that takes one. `source` is a hash of its code. */
export let describe: (game: Game, source: string) => void;

/** Whether a click is to take the mouse. */
export let capturesMouse: (game: Game) => boolean;

class GameBase {
  /** Each is an error that has the line of the call, and the call to make. */
  readonly #steps: [Error, () => void][] = [];
  readonly #roundHooks: Record<"onOpen" | "onRoundStart" | "onRoundEnd", RoundHook[]> = { onOpen: [], onRoundStart: [], onRoundEnd: [] };
  #hasLobbies = false;
  #hasTimers = false;
  #capturesMouse = false;
  #input: AnyComponent | undefined;

  /** A game of 60 ticks a second, with Earth's gravity and nothing in it. A client, a save or a replay of another name is refused. */
  constructor(readonly name: string) {}

  static {
    addMethods(this.prototype, "Game", (method, name): Method => function (...given) {
      (this as GameBase).#capturesMouse ||= ["captureMouse", "firstPersonCamera", "shoulderCamera"].includes(name);
      return (this as GameBase).#step(() => method(...given));
    });
    capturesMouse = (described) => described.#capturesMouse;
    describe = (described, source) => {
      if (!(described instanceof GameBase)) throw new TypeError("expected a `Game`; src/game.ts should end with `export default new Game(…)`");
      if (!described.#hasLobbies && Object.values(described.#roundHooks).flat().length > 0) throw new Error("`onOpen`, `onRoundStart` and `onRoundEnd` need `lobbies`");
      setup("begin", described.name, source);
      for (const component of declared.values()) setup("declare", slotOf(component).number);
      for (const [site, step] of described.#steps) {
        try {
          step();
        } catch (cause) {
          site.stack = site.stack?.replace(/^Error\n/, `Error: ${(cause as Error).message}\n`);
          throw Object.assign(site, { message: (cause as Error).message });
        }
      }
      if (described.#hasTimers) setup("onServer", "Late", addScript("timers", () => forgetRungTimers(game)));
    };
  }

  #step(step: () => unknown): this {
    this.#steps.push([new Error(), step]);
    return this;
  }

  /** Adds a function that builds the world, once, on the server. */
  onStart(build: (game: Authority) => void): this {
    return this.#step(() => setup("onStart", scriptOf("onStart", build, () => build(game))));
  }

  /** Adds a function that equips each new player's entity, on the server. */
  onJoin(welcome: (game: Authority, player: Entity) => void): this {
    return this.#step(() => setup("onJoin", scriptOf("onJoin", welcome, (player) => welcome(game, player))));
  }

  /** Adds a function that is given each leaving player's entity before it goes, on the server. */
  onLeave(farewell: (game: Authority, player: Entity) => void): this {
    return this.#step(() => setup("onLeave", scriptOf("onLeave", farewell, (player) => farewell(game, player))));
  }

  /** Adds a system that the server runs for everything, and each client for what it predicts. Systems run in the order in which they are added. */
  predict(system: (game: Predicted) => void): this {
    return this.predictIn("Update", system);
  }

  /** The same in another phase of the tick. */
  predictIn(phase: Phase, system: (game: Predicted) => void): this {
    return this.#step(() => setup("predict", phase, scriptOf("predict", system, () => system(game))));
  }

  /** Adds a system that only the server runs, in order with the predicted ones. */
  onServer(system: (game: Authority) => void): this {
    return this.onServerIn("Update", system);
  }

  /** The same in another phase of the tick. */
  onServerIn(phase: Phase, system: (game: Authority) => void): this {
    return this.#step(() => setup("onServer", phase, scriptOf("onServer", system, () => system(game))));
  }

  /** Adds a function that is given each such message from `frame.send` and its sender's entity, on the server: once each, in order. */
  onMessage<C extends AnyComponent>(message: C, handle: (game: Authority, player: Entity, message: Frozen<ValueOf<C>>) => void): this {
    return this.#step(() => setup("onMessage", slotOf(message).number, scriptOf("onMessage", handle, (player) => {
      fetchArguments();
      return handle(game, player, readOnly(slotOf(message).codec.read()) as never);
    })));
  }

  /** Adds a function that is given each of the store's answers whose reply has this topic, on the server. */
  onAnswer(topic: string, handle: (game: Authority, answer: StoreAnswer) => void): this {
    return this.#step(() => {
      const codec = codecOf(parseEngines<Kind>(setup("answerKind") as string));
      setup("onAnswer", topic, scriptOf("onAnswer", handle, () => {
        fetchArguments();
        return handle(game, codec.read() as StoreAnswer);
      }));
    });
  }

  /** Sets the function that makes a player's input, once for each tick. The input is a component of the player's entity. */
  input<C extends AnyComponent>(input: C, read: (frame: Frame) => Draft<ValueOf<C>>): this {
    return this.#withInput(input, (slot) => setup("input", slot.number, inputScript("input", slot, read, () => read(frame))));
  }

  /** Sets the function that makes a bot's input, and how many bots a server seats unless told otherwise. */
  bots<C extends AnyComponent>(count: number, input: C, think: (world: Observer, bot: Entity) => Draft<ValueOf<C>>): this {
    return this.#withInput(input, (slot) => setup("bots", slot.number, count, inputScript("bots", slot, think, (bot) => think(game, bot))));
  }

  #withInput(input: AnyComponent, step: (slot: Slot) => void): this {
    if ((this.#input ??= input) !== input) throw new TypeError(`the input is \`${this.#input.name}\`, so it cannot also be \`${input.name}\``);
    return this.#step(() => step(slotOf(input)));
  }

  /** Adds a function that runs for each frame of a match, to place the camera, show widgets and react to what has happened. */
  onFrame(system: (frame: Frame) => void): this { return this.#onFrames("onFrame", system); }
  /** The same while the player is in no match. The game then starts there, and plays once that calls `frame.join`. */
  onTitle(system: (frame: Frame) => void): this { return this.#onFrames("onTitle", system); }
  /** The same for every frame, in a match or not. */
  onScreen(system: (frame: Frame) => void): this { return this.#onFrames("onScreen", system); }
  /** Replaces what is shown while the connection is being made, or has failed. */
  connectionScreen(show: (frame: Frame) => void): this { return this.#onFrames("connectionScreen", show); }

  #onFrames(method: string, system: (frame: Frame) => void): this {
    return this.#step(() => setup(method, scriptOf(method, system, () => system(frame))));
  }

  /** Sends a component to clients whenever it changes, or at most once in `every` ticks. A predicted system may rely only on those that are replicated. */
  replicate(component: AnyComponent, to: Audience = "Interested", every?: number): this {
    return this.#step(() => setup("replicate", slotOf(component).number, to, every));
  }

  /** Makes a component part of each player's profile. Their entity has it in `onJoin`, as they last had it in any room. */
  profile(component: AnyComponent): this {
    return this.#step(() => setup("profile", slotOf(component).number));
  }

  /** Shows the leaders and the player in a corner, and replicates the component to everyone. */
  scoreboard<C extends AnyComponent>(score: C, points: (score: Frozen<ValueOf<C>>) => number): this {
    return this.replicate(score, "Everyone").#step(() => setup("scoreboard", scriptOf("scoreboard", points, (player) => {
      const held = game.get(player, score);
      if (!held) return false;
      const answer = points(held);
      io.at = 0;
      push(answer);
      call(ANSWER);
      return true;
    }, true)));
  }

  /** Adds a behaviour's handlers, as systems. */
  behaviour(behaviour: AnyComponent): this {
    return this.#step(() => {
      const systems = systemsOf(behaviour);
      if (systems.some((system) => system.event === "predict")) setup("replicate", slotOf(behaviour).number, "Interested");
      for (const { name, event, run } of systems) setup(event === "predict" ? "predict" : "onServer", "Update", addScript(name, () => run(game)));
      this.#hasTimers ||= systems.some((system) => system.event === "timer");
    });
  }

  /** Gives the game a hall, private rooms with codes, quick play, and rounds. */
  lobbies(settings: Draft<LobbySettings>): this {
    this.#hasLobbies = true;
    return this.#step(() => setup("lobbies", settings, Object.entries(this.#roundHooks).map(([name, hooks]) => addScript(name, () => {
      fetchArguments();
      const players = Array.from({ length: io.end }, next) as Entity[];
      for (const hook of hooks) finished(hook(game, players));
    }))));
  }

  /** Adds a function that builds the world of each room of the lobbies in which rounds are played, on the server. */
  onOpen(build: (game: Authority) => void): this { return this.#onRound("onOpen", build); }
  /** Adds a function that is given the players of each round as it starts, on the server. */
  onRoundStart(start: RoundHook): this { return this.#onRound("onRoundStart", start); }
  /** The same as it ends. */
  onRoundEnd(end: RoundHook): this { return this.#onRound("onRoundEnd", end); }

  #onRound(method: "onOpen" | "onRoundStart" | "onRoundEnd", hook: RoundHook): this {
    this.#roundHooks[method].push(hook);
    return this;
  }

  /** Adds a plugin, which is any function that adds to a game. */
  with(plugin: (game: Game) => unknown): this {
    plugin(this as unknown as Game);
    return this;
  }
}

/** A game: its systems, its types and its settings. `src/game.ts` exports one as its default. */
export interface Game extends GameBase, GameCalls {}
export const Game = GameBase as unknown as new (name: string) => Game;
