// Written from the engine's registry and its table of functions, by `cargo xtask package --types`. Do not edit it.

import type { Quat, QuatLike, Vec2, Vec2Like, Vec3, Vec3Like } from "../math/vectors.ts";
import { builtIn, constructorsOf } from "../world/component.ts";
import type { Component, ComponentValue, Draft, Entity } from "../world/types.ts";

export interface ObserverCalls {
  /** The length of a tick, in seconds. */
  dt(): number;
  /** The name of the room that the match is played in. */
  room(): string;
  /** Whether an entity is alive and known to this machine. */
  contains(entity: Entity): boolean;
  /** The live entity that has this index. */
  entityAt(index: number): Entity | undefined;
  /** The entities that have this `Tag`, in order. */
  tagged(tag: string): Entity[];
  /** The entities whose `Parent` this is, in order. */
  children(parent: Entity): Entity[];
  /** The entities whose `Joint` holds this body. */
  jointsOf(entity: Entity): Entity[];
  /** The force and the torque that a joint bore in the last step. */
  jointLoad(joint: Entity): [Vec3, Vec3] | undefined;
  /** The entity of the player in this seat. */
  player(id: PlayerId): Entity | undefined;
  /** The prefab of that name, for a `Figure` or a collider. */
  prefab(name: string): ModelId;
  /** The nearest body within `reach` metres along a ray. */
  raycast(origin: Vec3Like, direction: Vec3Like, reach: number, filter?: Draft<Filter>): Hit | undefined;
  /** The first body that a shape meets as it moves. */
  cast(shape: Draft<Collider>, from: Draft<Pose>, direction: Vec3Like, reach: number, filter?: Draft<Filter>): Hit | undefined;
  /** The bodies that a shape overlaps. */
  overlaps(shape: Draft<Collider>, pose: Draft<Pose>, filter?: Draft<Filter>): Hit[];
  /** The nearest point of any body within `reach` metres. */
  closestPoint(point: Vec3Like, reach: number, filter?: Draft<Filter>): Hit | undefined;
  /** As `raycast`, and also against the named parts of models. */
  pickPart(origin: Vec3Like, direction: Vec3Like, reach: number, filter?: Draft<Filter>): Picked | undefined;
  /** The corners of the shortest walk among the static bodies, for a character of this build, if there is one. */
  findPath(from: Vec3Like, to: Vec3Like, character?: Draft<Character>): Vec3[] | undefined;
  /** The round, in a match of the game's lobbies. */
  round(): Round | undefined;
  /** Whether a round is being played. */
  isInRound(): boolean;
  /** Random numbers for this tick, entity and purpose. In what only the server runs, no player can work them out. */
  rng(entity: Entity, purpose: string): Rng;
}

export interface PredictedCalls {
  /** Whether an entity is alive and simulated here, so that it can be written. */
  simulates(entity: Entity): boolean;
  /** Removes an entity and its descendants when this system ends. */
  despawn(entity: Entity): void;
  /** The entities despawned since this system last ran. */
  despawned(): Entity[];
  /** Puts an entity somewhere without passing through the places between. */
  teleport(entity: Entity, pose: Draft<Pose>): void;
  /** Makes this system's changes to bodies so far visible to its own rays. */
  settleBodies(): void;
  /** A body's mass, in kilograms. */
  mass(entity: Entity): number | undefined;
  /** Strikes a body, in N·s, at a point of the world. */
  applyImpulse(entity: Entity, impulse: Vec3Like, point: Vec3Like): void;
  /** Spins a body, in N·m·s. */
  applyAngularImpulse(entity: Entity, impulse: Vec3Like): void;
  /** Pushes a body for this tick, in newtons, at a point of the world. */
  applyForce(entity: Entity, force: Vec3Like, point: Vec3Like): void;
  /** Twists a body for this tick, in N·m. */
  applyTorque(entity: Entity, torque: Vec3Like): void;
  /** Wakes a sleeping body. */
  wake(entity: Entity): void;
  /** Has a figure play a clip. Asking for the one that is playing changes nothing. */
  play(entity: Entity, clip: string, how?: Draft<Playback>): void;
  /** Has a figure play a mix of clips, each of which is whole at its own `value`. */
  playBlend(entity: Entity, stops: Draft<[number, string][]>, value: number): void;
  /** Sets the weight of a morph target, or with none leaves it to the clips. */
  morph(entity: Entity, target: string, weight?: number): void;
  /** Has a thing follow a bone of a figure. */
  attach(thing: Entity, holder: Entity, bone: string): void;
  /** Has a `Carrier` take a thing by a point of the world. */
  grab(holder: Entity, thing: Entity, point: Vec3Like): void;
  /** Has it drop what it holds. */
  letGo(holder: Entity): void;
  /** Seats a character in a vehicle. False if there is no free seat. */
  getIn(rider: Entity, vehicle: Entity): boolean;
  /** The same in the nearest within `reach` metres. */
  getInNearest(rider: Entity, reach: number): boolean;
  /** Puts a rider down beside their vehicle. */
  getOut(rider: Entity): boolean;
  /** Sets the helm of the vehicle that they drive, if they drive one. */
  drive(driver: Entity, helm: Draft<Helm>): void;
  /** Frees the pieces of a `Breakable` near a point. */
  shatter(entity: Entity, point: Vec3Like, radius: number): void;
  /** Throws and breaks what a blast can see, and gives each thing's share of it. */
  explode(centre: Vec3Like, radius: number, strength?: number): [Entity, number][];
}

export interface AuthorityCalls {
  /** Ends a player's session, and tells them why. */
  kick(player: PlayerId, reason: string): void;
  /** Where an entity was drawn on a player's screen when they made the input or message being handled. */
  poseAsSeenBy(player: Entity, entity: Entity): Pose | undefined;
  /** The nearest body along a ray, other than the player's, with each where that player saw it. */
  raycastAsSeenBy(player: Entity, origin: Vec3Like, direction: Vec3Like, reach: number): Hit | undefined;
  /** The same against the named parts of models. */
  pickPartAsSeenBy(player: Entity, origin: Vec3Like, direction: Vec3Like, reach: number): Picked | undefined;
  /** Has players show an emitter and play a sound, of the cue's name: all of them, or those within some metres of it. */
  cue(cue: Draft<Cue>, within?: number): void;
  /** Spawns a level's nodes, under the entity that it gives. */
  spawnLevel(level: string, pose?: Draft<Pose>): Entity;
  /** Spawns one node of a level, with its descendants. */
  spawnPart(level: string, node: string, pose: Draft<Pose>): Entity;
  /** The entity of a node, in what either of those gave. */
  levelNode(spawned: Entity, node: string): Entity | undefined;
  /** Puts a player on a `SpawnPoint`. False if there is none. */
  respawn(player: Entity): boolean;
  /** Ends the round, with each player's points. */
  endRound(results: Draft<[Entity, number][]>): void;
  /** The entity that holds the game's resources. It stays on the server. */
  resources(): Entity;
  /** Joins bodies where their faces touch, by joints that break at this force or torque. Gives those. */
  glue(bodies: Draft<Entity[]>, force: number, torque: number): Entity[];
  /** Counts a result towards a player's score on a leaderboard. A bot's is left out. */
  submitScore(board: string, player: Entity, scoring: Scoring, points: number): void;
  /** Answers with the first `count` of a leaderboard. */
  readLeaders(board: string, count: number, reply: Draft<Reply>): void;
  /** Answers with a player's own place, as the only leader, if they have one. */
  readRank(board: string, player: Entity, reply: Draft<Reply>): void;
  /** Answers with the text that all rooms share under a key. */
  readValue(key: string, reply: Draft<Reply>): void;
  /** Sets that text. */
  setValue(key: string, value: string, reply?: Draft<Reply>): void;
  /** Sets it only if it is still `expected`, with no other change in between on any server. */
  swapValue(key: string, expected: Draft<string | undefined>, value: string, reply?: Draft<Reply>): void;
  /** Adds to it in the same way, as a number that starts at 0. Text that is no number is left as it is. */
  addToValue(key: string, amount: number, reply?: Draft<Reply>): void;
  /** Deletes it. */
  deleteValue(key: string): void;
  /** Writes the room's profiles and its save at once, and answers when they are safe. */
  keepNow(reply: Draft<Reply>): void;
  /** Keeps a player out of every room, for good or for some seconds, and tells them why. */
  ban(player: Entity, reason: string, seconds?: number): void;
}

export interface FrameCalls {
  /** The player's own entity. */
  me(): Entity | undefined;
  /** The seconds that this call stands for: those since the last frame, or in an input function a tick's. */
  dt(): number;
  /** The time of the match, in seconds, at which what is predicted is drawn. */
  matchSeconds(): number;
  /** Where an entity is drawn. Its `Pose` moves in whole ticks. */
  pose(entity: Entity): Pose | undefined;
  /** Where a bone of a figure is drawn. */
  bone(entity: Entity, name: string): Pose | undefined;
  /** The clip that a figure is drawn in, and how far it has got. */
  playing(entity: Entity): [string, number] | undefined;
  /** The nearest body along a ray, with each where it is drawn. */
  pick(origin: Vec3Like, direction: Vec3Like, reach: number, ignore?: Entity): Hit | undefined;
  /** The entity that the last frame drew under the cursor. It is looked for only after a frame that has asked. */
  underCursor(): Entity | undefined;
  /** Leaves an entity out of this frame's picture. */
  hide(entity: Entity): void;
  /** Draws a line round an entity in this frame. */
  highlight(entity: Entity, rgb: number): void;
  /** Draws a line in this frame. */
  line(from: Vec3Like, to: Vec3Like, rgb: number): void;
  /** Draws text in the world in this frame, with letters that are `size` metres high. */
  label(text: string, at: Vec3Like, size: number, rgb: number): void;
  /** Shows the emitter and plays the sound of a cue's name, on this screen alone. */
  cue(cue: Draft<Cue>): void;
  /** The camera. */
  camera(): Camera;
  /** Sets it, until it is set again. */
  setCamera(camera: Draft<Camera>): void;
  /** Puts it at `eye`, looking at `target`. */
  lookAt(eye: Vec3Like, target: Vec3Like): void;
  /** The origin and the direction of the ray through a point of the screen. */
  screenToRay(point: Vec2Like): [Vec3, Vec3];
  /** Where on the screen a point of the world is, if it is in front of the camera. */
  worldToScreen(point: Vec3Like): Vec2 | undefined;
  /** Changes those parts of the sky and its light that are given, until they are changed again. */
  setSky(sky: Draft<Sky>): void;
  /** The wind at a point, in m/s. */
  windAt(point: Vec3Like): Vec3;
  /** The number of players, the round trip, corrections and more. */
  stats(): Stats;
  /** How the player stands with a match. */
  connection(): Connection;
  /** Leaves any match, and joins another: with no destination, any free seat on the game's server. */
  join(destination?: Draft<Destination>): void;
  /** Leaves the match after this frame. */
  leave(): void;
  /** The link that brings a friend to this match of the game's lobbies. */
  invitation(): string | undefined;
  /** Says whether the player is ready for the next round. */
  setReady(isReady: boolean): void;
  /** What the player asks to be called. */
  playerName(): string;
  /** Sets that for the next match, and keeps it for the next visit. */
  setPlayerName(name: string): void;
  /** What was kept under a key, in this visit or an earlier one. */
  preference(key: string): string | undefined;
  /** Keeps a value between visits. */
  setPreference(key: string, value: string): void;
  /** Gives the canvas the attribute `data-KEY`, for a test to read. */
  publish(key: string, value: string): void;
  /** A number that tells this screen from the others of a lab. */
  screen(): number;
  /** How an action stands: since the last frame, or in an input function since the last tick. */
  action(name: string): Action;
  /** Whether a key or a button is held. */
  down(button: Button): boolean;
  /** Whether it has gone down. */
  pressed(button: Button): boolean;
  /** -1 or 1 while one of the two is held, and otherwise 0. */
  axis(negative: Button, positive: Button): number;
  /** Where the cursor is, in logical pixels. */
  cursor(): Vec2 | undefined;
  /** How far the wheel has turned, in notches. */
  wheel(): number;
  /** How far the mouse, a finger or the right stick asks the view to turn, in radians. */
  look(): Vec2;
  /** The yaw and the pitch at which the player looks, under a first-person or a shoulder camera. */
  gaze(): Vec2;
  /** Turns an action's direction into the world's X and Z, so that up is away from the camera. */
  onGround(direction: Vec2Like): Vec2;
  /** What to call the first key that does an action. */
  keyName(action: string): string;
  /** Whether the player is playing by touch. */
  isTouch(): boolean;
  /** Leaves the on-screen controls out of this frame. */
  hideTouchControls(): void;
  /** A column of widgets with a backdrop, at a corner, a side or the middle. */
  panel(anchor: Anchor): Widget;
  /** The same with no backdrop. */
  column(anchor: Anchor): Widget;
  /** A column that stands on a point of the world. */
  follow(point: Vec3Like): Widget;
  /** A panel in the middle, over the others. */
  notice(): Widget;
  /** A modal dialog. Stop describing it once it is `dismissed`. */
  dialog(title: string): Widget;
}

export interface GameCalls {
  /** Sets the ticks a second, from 1 to 1,000. It is 60 unless set. */
  tickRate(rate: number): this;
  /** Changes those settings of the solver that are given. */
  physics(settings: Draft<Physics>): this;
  /** Adds one of the engine's plugins. */
  mechanic(mechanic: Mechanic): this;
  /** Has each screen simulate a wind for its particles, in a grid of cells that are `cell` metres wide. */
  wind(cells: Draft<[number, number, number]>, cell: number): this;
  /** The same on the server, around a point, for fans to stir and sails to catch. */
  serverWind(cells: Draft<[number, number, number]>, cell: number, centre: Vec3Like): this;
  /** Declares a model, by its path under `assets`. For `pickPart`, it may have a part round each of its bones. */
  model(name: string, path: string, hasParts?: boolean): this;
  /** Declares a model that is cut into from 1 to 64 pieces when it is cooked, for a `Breakable` body. */
  cutModel(name: string, path: string, pieces: number): this;
  /** Declares a sprite sheet in the same way. */
  sheet(name: string, path: string): this;
  /** Declares a level: a glTF file whose nodes become entities, at each `spawnLevel`. */
  level(name: string, path: string): this;
  /** Declares a level, and spawns it as each room starts. */
  startsIn(path: string): this;
  /** Declares the particles that a cue of this name shows. They fade as they reach their last colour. */
  emitter(name: string, sparks: Draft<Sparks>): this;
  /** Declares the sound that a cue of this name plays, from the bytes of its file. */
  sound(name: string, file: Draft<Uint8Array>): this;
  /** Plays a file again and again, as music. */
  music(file: Draft<Uint8Array>): this;
  /** Adds a way to do an action. Frames read it with `action`. */
  bind(action: string, binding: Binding): this;
  /** The same for a direction, from four buttons. */
  bindCross(action: string, up: Button, left: Button, down: Button, right: Button): this;
  /** Binds a gamepad's stick to an action, and draws that stick on a touch screen. */
  touchStick(action: string, stick: PadStick): this;
  /** The same for a button. */
  touchButton(action: string, button: PadButton, label: string): this;
  /** Has the camera circle the player at this many metres, and keep out of walls. */
  orbitCamera(distance: number): this;
  /** Has it look from the player's eyes, and captures the mouse. */
  firstPersonCamera(): this;
  /** Has it look from some metres behind a point of the player's, and captures the mouse. */
  shoulderCamera(shoulder: Vec3Like, distance: number): this;
  /** Has a click take the mouse for looking around, until Esc. */
  captureMouse(): this;
  /** Starts at a screen on which the player chooses a name and a room. */
  titleScreen(title: string): this;
  /** Adds a page for volume, sensitivity, quality, rebinding and leaving, which Esc opens. */
  settingsPage(): this;
  /** Adds a chat, which Enter goes to. */
  chat(): this;
  /** Sets the colour of the widgets' accents. */
  accent(rgb: number): this;
  /** Tells each player only of what is within this many metres. */
  interest(radius: number): this;
  /** Sets how many players a room seats. */
  seats(count: number): this;
  /** Lets a player enter these rooms by name. A name that ends in `*` stands for all that begin so. */
  openRooms(names: Draft<string[]>): this;
  /** Keeps the worlds of these rooms, which carry on when someone returns. */
  keepRooms(names: Draft<string[]>): this;
  /** Admits any client that gives the same version. Without this, it must be built from the same rules as the server. */
  version(version: string): this;
  /** Lets a save or a profile open although it holds a component of this name, which the game no longer has. */
  dropSaved(name: string): this;
}

export interface LabCalls {
  /** Adds a player, over a link with these conditions. */
  join(conditions?: Draft<Conditions>): Seat;
  /** The same for one who asks for a room. */
  joinRoom(room: string, conditions?: Draft<Conditions>): Seat;
  /** The same for one who starts at the title screen. */
  visit(conditions?: Draft<Conditions>): Seat;
  /** Seats bots. */
  addBots(count: number): void;
  /** Lets this many seconds pass. */
  run(seconds: number): void;
  /** Runs until every seat is playing, but for those that stay at the title screen. */
  runUntilPlaying(): void;
  /** Stops the server cleanly, and starts another on the same store. */
  restart(): void;
  /** The same with no warning. */
  crash(): void;
  /** Starts to record the match. Call it before the first `run`. */
  record(): void;
  /** Takes the bytes of the recording since the last call. */
  takeRecording(): Uint8Array;
  /** A hash of the server's whole world. */
  hash(): string;
  /** Has every tick run twice, and throw at the first difference. */
  setSyncTest(on: boolean): void;
  /** Takes the mistakes of the game's that the server has reported since the last call. */
  takeFaults(): string[];
}

export interface Abilities extends ComponentValue {
  speed: number;
  acceleration: number;
  airControl: number;
  sprint: number | undefined;
  crouch: Crouch | undefined;
  jump: Jump | undefined;
  slide: Slide | undefined;
  mantle: Mantle | undefined;
  ledgeGrab: number | undefined;
  wallRun: WallRun | undefined;
  wallJump: WallJump | undefined;
}
export const Abilities = builtIn<Component<Abilities>>("Abilities");

export interface Account extends ComponentValue {
  value: string;
}
export const Account = builtIn<((value: Draft<string>) => Account) & Component<Account>>("Account");

export interface Action {
  down: boolean;
  pressed: boolean;
  released: boolean;
  pressure: number;
  direction: Vec2;
}

export type Aim = "Ground" | { Reach: IkTarget } | { Look: [IkTarget, number] };

export type Align = "Start" | "Center" | "End";

export type AlwaysPredicted = ComponentValue;
export const AlwaysPredicted = builtIn<Component<AlwaysPredicted>>("AlwaysPredicted");

export type AlwaysVisible = ComponentValue;
export const AlwaysVisible = builtIn<Component<AlwaysVisible>>("AlwaysVisible");

export type Anchor = "TopLeft" | "Top" | "TopRight" | "Left" | "Center" | "Right" | "BottomLeft" | "Bottom" | "BottomRight";

export interface Animated extends ComponentValue {
  entity: Entity;
  clip: string;
  moment: Moment;
}
export const Animated = builtIn<Component<Animated>>("Animated");

export interface Animator extends ComponentValue {
  layers: Layer[];
  root: number | undefined;
  morphs: [number, number, number][];
}
export const Animator = builtIn<Component<Animator>>("Animator");

export interface AtLink extends ComponentValue {
  agent: Entity;
  link: Entity | undefined;
  crossing: Crossing;
  to: Vec3;
}
export const AtLink = builtIn<Component<AtLink>>("AtLink");

export interface Athlete extends ComponentValue {
  heading: Vec2;
  sprint: boolean;
  crouch: boolean;
  jump: boolean;
  gait: Gait;
  leap: Leap | undefined;
  held: [boolean, boolean];
  standing: number | undefined;
  coyote: number;
  buffer: number;
  timer: number;
  wall: Vec3;
  ledge: number;
  spent: [Vec3, Vec3];
}
export const Athlete = builtIn<Component<Athlete>>("Athlete");

export type Audience = "Interested" | "Everyone" | "Owner" | "Predictors" | "PredictingOwner";

export interface Axis {
  limits: [number, number] | undefined;
  spring: [number, number, number] | undefined;
  motor: [number, number] | undefined;
  /** The same, with a spring towards `target`. */
  sprung(target: number, stiffness: number, damping: number): Axis;
  /** The same, with a motor. */
  driven(speed: number, maxForce: number): Axis;
}
export const Axis = constructorsOf<{
  /** One that moves freely. */
  free(fields?: Draft<Axis>): Axis;
  /** One that moves between two limits, in metres or radians. */
  limited(low: number, high: number, fields?: Draft<Axis>): Axis;
}>("Axis");

export interface Balance {
  isThrown: boolean;
  pressing: Vec3;
  heldBack: Vec3;
  aboard: [Vec3, Vec3] | undefined;
}

export type Beam = "Point" | { Spot: { inner: number; outer: number } } | "Sun";

export type Binding = "WASD" | "Arrows" | "PadCross" | "StickLeft" | "StickRight" | "A" | "B" | "C" | "D" | "E" | "F" | "G" | "H" | "I" | "J" | "K" | "L" | "M" | "N" | "O" | "P" | "Q" | "R" | "S" | "T" | "U" | "V" | "W" | "X" | "Y" | "Z" | "Digit0" | "Digit1" | "Digit2" | "Digit3" | "Digit4" | "Digit5" | "Digit6" | "Digit7" | "Digit8" | "Digit9" | "F1" | "F2" | "F3" | "F4" | "F5" | "F6" | "F7" | "F8" | "F9" | "F10" | "F11" | "F12" | "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" | "Space" | "Enter" | "Escape" | "Tab" | "Backspace" | "Insert" | "Delete" | "Home" | "End" | "PageUp" | "PageDown" | "ShiftLeft" | "ShiftRight" | "ControlLeft" | "ControlRight" | "AltLeft" | "AltRight" | "Backquote" | "Minus" | "Equal" | "BracketLeft" | "BracketRight" | "Backslash" | "Semicolon" | "Quote" | "Comma" | "Period" | "Slash" | "MouseLeft" | "MouseRight" | "MouseMiddle" | "PadSouth" | "PadEast" | "PadWest" | "PadNorth" | "PadLeftBumper" | "PadRightBumper" | "PadLeftTrigger" | "PadRightTrigger" | "PadSelect" | "PadStart" | "PadLeftThumb" | "PadRightThumb" | "PadUp" | "PadDown" | "PadLeft" | "PadRight";

export interface Body extends ComponentValue {
  kind: BodyKind;
  collider: Collider;
  density: number;
  mass: number | undefined;
  centreOfMass: Vec3 | undefined;
  friction: number;
  frictionRule: Combine;
  restitution: number;
  restitutionRule: Combine;
  rollingResistance: number | undefined;
  surfaceVelocity: Vec3;
  oneWay: boolean;
  customContacts: boolean;
  damping: number;
  angularDamping: number | undefined;
  gravityScale: number;
  ccd: boolean;
  sensor: boolean;
  canSleep: boolean;
  layers: number;
  mask: number;
  lockTranslation: [boolean, boolean, boolean];
  lockRotation: [boolean, boolean, boolean];
}
export const Body = builtIn<{
  /** One that never moves. */
  fixed(collider: Draft<Collider>, fields?: Draft<Body>): Body;
  /** One that moves as it is told, and is pushed by nothing. */
  kinematic(collider: Draft<Collider>, fields?: Draft<Body>): Body;
  /** One that falls and is pushed. */
  dynamic(collider: Draft<Collider>, fields?: Draft<Body>): Body;
} & Component<Body>>("Body");

export type BodyKind = "Static" | "Kinematic" | "Dynamic";

export interface Breakable extends ComponentValue {
  pieces: number;
  toughness: number;
  debris: number;
}
export const Breakable = builtIn<Component<Breakable>>("Breakable");

export interface Broke extends ComponentValue {
  entity: Entity;
  joint: Joint;
}
export const Broke = builtIn<Component<Broke>>("Broke");

export type Button = "A" | "B" | "C" | "D" | "E" | "F" | "G" | "H" | "I" | "J" | "K" | "L" | "M" | "N" | "O" | "P" | "Q" | "R" | "S" | "T" | "U" | "V" | "W" | "X" | "Y" | "Z" | "Digit0" | "Digit1" | "Digit2" | "Digit3" | "Digit4" | "Digit5" | "Digit6" | "Digit7" | "Digit8" | "Digit9" | "F1" | "F2" | "F3" | "F4" | "F5" | "F6" | "F7" | "F8" | "F9" | "F10" | "F11" | "F12" | "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" | "Space" | "Enter" | "Escape" | "Tab" | "Backspace" | "Insert" | "Delete" | "Home" | "End" | "PageUp" | "PageDown" | "ShiftLeft" | "ShiftRight" | "ControlLeft" | "ControlRight" | "AltLeft" | "AltRight" | "Backquote" | "Minus" | "Equal" | "BracketLeft" | "BracketRight" | "Backslash" | "Semicolon" | "Quote" | "Comma" | "Period" | "Slash" | "MouseLeft" | "MouseRight" | "MouseMiddle" | "PadSouth" | "PadEast" | "PadWest" | "PadNorth" | "PadLeftBumper" | "PadRightBumper" | "PadLeftTrigger" | "PadRightTrigger" | "PadSelect" | "PadStart" | "PadLeftThumb" | "PadRightThumb" | "PadUp" | "PadDown" | "PadLeft" | "PadRight";

export interface Camera {
  pose: Pose;
  fov: number;
  height: number | undefined;
}

export interface Carrier extends ComponentValue {
  look: Vec3;
  grabs: boolean;
  throws: boolean;
  turn: Vec3;
  strength: number;
  wrist: number;
  reach: number;
  arm: number;
  throwSpeed: number;
  layers: number;
  isSpent: boolean;
}
export const Carrier = builtIn<Component<Carrier>>("Carrier");

export interface Character extends ComponentValue {
  radius: number;
  height: number;
  stepHeight: number;
  maxClimb: number;
  minSlide: number;
  mass: number;
  strength: number;
  layers: number;
  mask: number;
}
export const Character = builtIn<Component<Character>>("Character");

export type ClipId = number;

export type Collider = { Sphere: number } | { Box: Vec3 } | { Capsule: [number, number] } | { Cylinder: [number, number] } | { Cone: [number, number] } | { Model: ModelId } | "Custom";

export type Combine = "GeometricMean" | "Max" | "Average" | "Min" | "Multiply";

export interface Conditions {
  lagMs: number;
  jitterMs: number;
  loss: number;
}

export interface Connection {
  status: Status;
  notice: string;
}

export type Crossing = "Jump" | "Drop" | "Door" | "Other";

export interface Crouch {
  height: number;
  speed: number;
}

export interface Cue extends ComponentValue {
  name: string;
  position: Vec3 | undefined;
  direction: Vec3;
  end: Vec3 | undefined;
  tint: [number, number, number, number];
  volume: number;
  pitch: number;
  sent: Tick | undefined;
}
export const Cue = builtIn<{
  /** The emitter and the sound of this name, at a place or else on the entity that is given it. */
  of(name: string, at?: Vec3Like, fields?: Draft<Cue>): Cue;
} & Component<Cue>>("Cue");

export interface Cursor {
  tracks: [Track | undefined, Track | undefined, Track | undefined];
}

export interface Dashboard extends ComponentValue {
  gear: number;
  revs: number;
  steer: number;
  skids: number;
}
export const Dashboard = builtIn<Component<Dashboard>>("Dashboard");

export interface Destination {
  solo: boolean;
  room: string;
  server: string;
  code: string;
}

export interface Engine {
  torque: number;
  maxRpm: number;
  gears: number[];
}

export interface Fan extends ComponentValue {
  radius: number;
  velocity: Vec3;
}
export const Fan = builtIn<Component<Fan>>("Fan");

export interface Figure extends ComponentValue {
  prefab: ModelId;
  scale: Vec3;
}
export const Figure = builtIn<{
  /** Is drawn as this prefab. */
  of(prefab: ModelId, fields?: Draft<Figure>): Figure;
} & Component<Figure>>("Figure");

export interface Filter {
  ignore: Entity | undefined;
  layers: number;
  sensors: boolean;
}

export type Finish = "Plain" | "Glossy" | "Metal" | "Tiles" | "Crate" | "Ball" | "Glow";

export interface Force extends ComponentValue {
  linear: Vec3;
  torque: Vec3;
}
export const Force = builtIn<Component<Force>>("Force");

export type Form = { Hull: { points: Vec3[] } } | { Mesh: { vertices: Vec3[]; triangles: [number, number, number][] } } | { Solid: { vertices: Vec3[]; triangles: [number, number, number][]; tolerance: number; maxPieces: number } } | { Heightfield: { heights: number[]; columns: number; cell: number } } | { Compound: { parts: [Collider, Pose][] } } | { Hulls: { hulls: Vec3[][] } };

export interface Fragment extends ComponentValue {
  whole: Collider;
  geometry: Form | undefined;
  figure: Figure | undefined;
  count: number;
  pieces: number;
  debris: number;
  isBroken: boolean;
}
export const Fragment = builtIn<Component<Fragment>>("Fragment");

export type Gait = "Walk" | "Sprint" | "Crouch" | "Slide" | "Air" | "Mantle" | "Hang" | "WallRun";

export interface Geometry extends ComponentValue {
  value: Form;
}
export const Geometry = builtIn<{
  /** The convex hull of some points, for a body whose collider is `"Custom"`. */
  hull(points: Draft<Vec3[]>, fields?: Draft<Geometry>): Geometry;
  /** Triangles, for a body that does not move. */
  mesh(vertices: Draft<Vec3[]>, triangles: Draft<[number, number, number][]>, fields?: Draft<Geometry>): Geometry;
  /** A closed mesh, cut into convex pieces that are within `tolerance` metres of it. */
  solid(vertices: Draft<Vec3[]>, triangles: Draft<[number, number, number][]>, tolerance: number, maxPieces: number, fields?: Draft<Geometry>): Geometry;
  /** Heights row by row, on a grid whose cells are `cell` metres wide. */
  heightfield(heights: Draft<number[]>, columns: number, cell: number, fields?: Draft<Geometry>): Geometry;
  /** Several shapes as one. */
  compound(parts: Draft<[Collider, Pose][]>, fields?: Draft<Geometry>): Geometry;
} & ((value: Draft<Form>) => Geometry) & Component<Geometry>>("Geometry");

export interface Goal {
  bone: string;
  aim: Aim;
  weight: number;
}

export interface Helm extends ComponentValue {
  throttle: number;
  steer: number;
  brake: number;
  handbrake: boolean;
}
export const Helm = builtIn<Component<Helm>>("Helm");

export interface Hit {
  entity: Entity;
  point: Vec3;
  normal: Vec3;
  distance: number;
}

export interface Holding extends ComponentValue {
  thing: Entity;
  grip: Vec3;
  rotation: Quat;
}
export const Holding = builtIn<Component<Holding>>("Holding");

export interface Ik extends ComponentValue {
  goals: Goal[];
  facing: Vec3;
}
export const Ik = builtIn<Component<Ik>>("Ik");

export type IkTarget = [Entity | undefined, Vec3];

export interface Impact extends ComponentValue {
  entities: [Entity, Entity];
  point: Vec3;
  normal: Vec3;
  speed: number;
  impulse: number;
}
export const Impact = builtIn<Component<Impact>>("Impact");

export type Input = { Pressed: Button } | { Released: Button } | { MouseMotion: Vec2 } | { Cursor: Vec2 | undefined } | { Wheel: number } | { Squeezed: [PadButton, number] } | { Tilted: [PadStick, Vec2] } | { Touched: [number, Vec2] } | { Lifted: number } | { MouseCaptured: boolean } | { Resized: Vec2 } | "FocusLost";

export interface Joint extends ComponentValue {
  entities: [Entity, Entity];
  frames: [Pose, Pose];
  linear: [Axis, Axis, Axis];
  angular: [Axis, Axis, Axis];
  cone: Axis;
  distance: Axis;
  collide: boolean;
  strength: [number, number] | undefined;
  /** The same, free to turn every way. */
  ball(): Joint;
  /** The same, free to swing within a cone of this many radians. */
  socket(cone: number, twist: Draft<Axis>): Joint;
  /** The same, free to turn about its X axis. */
  hinge(turn: Draft<Axis>): Joint;
  /** The same, free to slide along its X axis. */
  slider(slide: Draft<Axis>): Joint;
  /** The same, holding only the distance between the two points, as a rope or a spring does. */
  apart(length: Draft<Axis>): Joint;
  /** The same, with its axes turned within each body. */
  turned(inA: QuatLike, inB: QuatLike): Joint;
  /** The same, but it breaks at this force or torque. */
  breakable(force: number, torque: number): Joint;
}
export const Joint = builtIn<{
  /** Holds a point of one body to a point of another, each in its body's frame. Spawn it as an entity of its own. */
  fixed(a: Entity, onA: Vec3Like, b: Entity, onB: Vec3Like, fields?: Draft<Joint>): Joint;
} & Component<Joint>>("Joint");

export interface JointTargets extends ComponentValue {
  value: Vec3;
}
export const JointTargets = builtIn<((value: Draft<Vec3>) => JointTargets) & Component<JointTargets>>("JointTargets");

export interface Jump {
  speed: number;
  coyoteTime: number;
  buffer: number;
}

export interface Keyframes extends ComponentValue {
  base: Pose;
  seconds: number;
  offsets: [Vec3, Quat][];
}
export const Keyframes = builtIn<Component<Keyframes>>("Keyframes");

export interface LabHandle {
  number: number;
}

export interface Lamp extends ComponentValue {
  beam: Beam;
  color: Vec3;
  strength: number;
  range: number;
  shadows: boolean;
}
export const Lamp = builtIn<Component<Lamp>>("Lamp");

export interface Layer {
  mask: [number, number] | undefined;
  cursor: Cursor;
  since: Tick;
}

export interface Leader {
  place: number;
  name: string;
  points: number;
}

export type Leap = "Plain" | "Coyote" | "Buffered" | "Wall";

export interface Limbs extends ComponentValue {
  bodies: Entity[];
  guide: Entity;
  setUp: Ragdoll;
  character: Character | undefined;
}
export const Limbs = builtIn<Component<Limbs>>("Limbs");

export interface LobbySettings {
  modes: [string, number, number][];
  countdown: number | undefined;
  results: number | undefined;
  withoutScreens: boolean;
}

export interface Look extends ComponentValue {
  color: [number, number, number, number];
  finish: number;
  shape: Collider | undefined;
}
export const Look = builtIn<{
  /** A colour such as `0xf0403c`, a finish, and a shape for what has no body or is to look like something else. */
  of(rgb: number, finish?: Finish, shape?: Draft<Collider>, fields?: Draft<Look>): Look;
} & Component<Look>>("Look");

export interface Mantle {
  height: number;
  speed: number;
}

export type Mechanic = "Carrying" | "Vehicles" | "Ragdolls" | "Water" | "Breaking" | "SoftBodies";

export type ModelId = number;

export type Moment = "Ended" | "Looped" | { Marker: string };

export interface NavAgent extends ComponentValue {
  goal: Vec3 | undefined;
  speed: number;
  within: number;
  maxDrop: number;
  maxGap: number;
  maxJump: number;
  plan: Plan;
}
export const NavAgent = builtIn<{
  /** One that finds its way to `goal`, at this many m/s. */
  to(goal: Vec3Like, speed: number, fields?: Draft<NavAgent>): NavAgent;
} & Component<NavAgent>>("NavAgent");

export interface NavLink extends ComponentValue {
  crossing: Crossing;
  from: Vec3;
  to: Vec3;
  bothWays: boolean;
  isOpen: boolean;
  penalty: number;
  width: number;
}
export const NavLink = builtIn<Component<NavLink>>("NavLink");

export interface Obstacle extends ComponentValue {
  value: { Circle: number } | { Rectangle: Vec2 } | { Polygon: Vec2[] };
}
export const Obstacle = builtIn<((value: Draft<{ Circle: number } | { Rectangle: Vec2 } | { Polygon: Vec2[] }>) => Obstacle) & Component<Obstacle>>("Obstacle");

export interface OnBone extends ComponentValue {
  value: number;
}
export const OnBone = builtIn<((value: Draft<number>) => OnBone) & Component<OnBone>>("OnBone");

export interface OnClock extends ComponentValue {
  value: number;
}
export const OnClock = builtIn<((value: Draft<number>) => OnClock) & Component<OnClock>>("OnClock");

export interface Owner extends ComponentValue {
  value: PlayerId;
}
export const Owner = builtIn<((value: Draft<PlayerId>) => Owner) & Component<Owner>>("Owner");

export type PadButton = "South" | "East" | "West" | "North" | "LeftBumper" | "RightBumper" | "LeftTrigger" | "RightTrigger" | "Select" | "Start" | "LeftThumb" | "RightThumb" | "Up" | "Down" | "Left" | "Right";

export type PadStick = "Left" | "Right";

export interface Parent extends ComponentValue {
  value: Entity;
}
export const Parent = builtIn<((value: Draft<Entity>) => Parent) & Component<Parent>>("Parent");

export interface Participation extends ComponentValue {
  value: "Waiting" | "Ready" | "Playing" | "Watching";
}
export const Participation = builtIn<((value: Draft<"Waiting" | "Ready" | "Playing" | "Watching">) => Participation) & Component<Participation>>("Participation");

export interface Particles extends ComponentValue {
  origin: Vec3;
  positions: Vec3[];
  velocities: Vec3[];
  supports: [Entity, number][];
  rest: number;
  settings: number;
}
export const Particles = builtIn<Component<Particles>>("Particles");

export type Passable = ComponentValue;
export const Passable = builtIn<Component<Passable>>("Passable");

export type Phase = "Early" | "Update" | "BeforeCharacters" | "BeforeBodies" | "AfterBodies" | "Late";

export interface Physics {
  gravity: Vec3 | undefined;
  substeps: number | undefined;
  sleep: boolean | undefined;
  bounceThreshold: number | undefined;
}

export interface Picked {
  entity: Entity;
  part: string | undefined;
  point: Vec3;
  distance: number;
}

export interface Pin {
  at: Vec3;
  to: [Entity, Vec3] | undefined;
}

export interface Plan {
  goal: Vec3 | undefined;
  turns: Turn[];
  due: number;
  progress: Progress;
}

export interface Playback {
  once: boolean;
  restart: boolean;
  speed: number;
  fade: number | undefined;
}

export interface Player extends ComponentValue {
  id: PlayerId;
  name: string;
}
export const Player = builtIn<Component<Player>>("Player");

export type PlayerId = number;

export interface Pose extends ComponentValue {
  position: Vec3;
  rotation: Quat;
  /** Where a point of its own frame is in the world. */
  toWorld(point: Vec3Like): Vec3;
  /** Where a point of the world is in its own frame. */
  toLocal(point: Vec3Like): Vec3;
}
export const Pose = builtIn<{
  /** One at this point, and not turned unless it is given a `rotation`. */
  at(x: number, y: number, z: number, fields?: Draft<Pose>): Pose;
} & Component<Pose>>("Pose");

export type Progress = "Idle" | "Walking" | "Arrived" | "Blocked";

export interface Propeller extends ComponentValue {
  at: Vec3;
  thrust: number;
  swivel: number;
}
export const Propeller = builtIn<Component<Propeller>>("Propeller");

export interface Puppet extends ComponentValue {
  bones: PuppetBone[];
  fade: [Tick, Tick] | undefined;
}
export const Puppet = builtIn<Component<Puppet>>("Puppet");

export interface PuppetBone {
  node: number;
  body: Entity | undefined;
  offset: Pose;
}

export interface Ragdoll extends ComponentValue {
  stance: Stance;
  muscle: number;
  riseTime: number;
}
export const Ragdoll = builtIn<Component<Ragdoll>>("Ragdoll");

export type Remote = ComponentValue;
export const Remote = builtIn<Component<Remote>>("Remote");

export type Repeat = "Loop" | "Once" | "PingPong";

export interface Reply {
  topic: string;
  entity: Entity | undefined;
}

export interface Rng {
  handle: number;
  /** From 0 up to 1. */
  unit(): number;
  /** From `low` up to `high`. */
  range(low: number, high: number): number;
  /** A whole number from 0 up to `count`. */
  below(count: number): number;
  /** True with this probability. */
  chance(probability: number): boolean;
}

export interface Round extends ComponentValue {
  code: string;
  mode: string;
  isPrivate: boolean;
  fewest: number;
  seats: number;
  number: number;
  stage: Stage;
  since: Tick;
  until: Tick | undefined;
  results: [string, number][];
}
export const Round = builtIn<Component<Round>>("Round");

export interface Route extends ComponentValue {
  origin: Vec3;
  knots: [Vec3, Vec3][];
  speed: number;
  repeat: Repeat;
  start: number;
  steers: boolean;
}
export const Route = builtIn<{
  /** A loop through these points, at this many m/s. */
  through(points: Draft<Vec3[]>, speed: number, fields?: Draft<Route>): Route;
} & Component<Route>>("Route");

export interface Sail extends ComponentValue {
  area: number;
  gust: Vec3;
}
export const Sail = builtIn<Component<Sail>>("Sail");

export type Scoring = "Highest" | "Lowest" | "Total";

export interface Seat {
  lab: LabHandle;
  number: number;
  /** Its player's entity. */
  me(): Entity;
  /** How it stands with the server. */
  connection(): Connection;
  /** Its corrections, its round trip and more. */
  stats(): Stats;
  /** Presses a key, moves the mouse or the like. */
  input(event: Draft<Input>): void;
  /** Clicks the widget that has this label. */
  press(label: string): void;
  /** Clicks a text field, and leaves this text in it. */
  fill(label: string, text: string): void;
  /** Presses Enter in a text field. */
  submit(label: string): void;
  /** Moves a slider. */
  slide(label: string, value: number): void;
  /** All the text that its widgets show, in the order of reading. */
  texts(): string[];
  /** Kills its link without a word to either end. */
  cut(): void;
  /** Lets it make a new link. */
  mend(): void;
  /** Starts its page again. */
  reload(): void;
}

export interface Seated extends ComponentValue {
  seat: number;
  character: Character;
}
export const Seated = builtIn<Component<Seated>>("Seated");

export interface Seats extends ComponentValue {
  value: Vec3[];
}
export const Seats = builtIn<((value: Draft<Vec3[]>) => Seats) & Component<Seats>>("Seats");

export interface Shattered extends ComponentValue {
  entity: Entity;
  parts: Entity[];
}
export const Shattered = builtIn<Component<Shattered>>("Shattered");

export interface Sky {
  toSun: Vec3 | undefined;
  sunColor: number | undefined;
  sunStrength: number | undefined;
  zenith: number | undefined;
  horizon: number | undefined;
  clouds: number | undefined;
  ambientStrength: number | undefined;
  fogDistance: number | undefined;
}

export interface Slide {
  minSpeed: number;
  boost: number;
  friction: number;
}

export interface SoftBody extends ComponentValue {
  form: SoftForm;
  mass: number;
  thickness: number;
  stiffness: number;
  friction: number;
  damping: number;
  mask: number;
  substeps: number;
  pins: Pin[];
  /** The same, with a point held still. */
  pinned(at: Vec3Like): SoftBody;
  /** The same, with a point joined to a body. */
  tied(at: Vec3Like, body: Entity, onBody: Vec3Like): SoftBody;
}
export const SoftBody = builtIn<{
  /** A rope from its entity's pose to `end`, which is in that frame. */
  rope(end: Vec3Like, length: number, fields?: Draft<SoftBody>): SoftBody;
  /** A sheet of this size, with this many particles each way. */
  cloth(size: Vec2Like, particles: Draft<[number, number]>, fields?: Draft<SoftBody>): SoftBody;
  /** A shape that bends and keeps its volume. */
  solid(shape: Draft<Collider>, mass: number, fields?: Draft<SoftBody>): SoftBody;
} & Component<SoftBody>>("SoftBody");

export type SoftForm = { Rope: { end: Vec3; length: number; segments: number } } | { Cloth: { size: Vec2; particles: [number, number] } } | { Solid: { shape: Collider; cells: number } };

export interface SoftOutline extends ComponentValue {
  origin: Vec3;
  points: [number, number, number][];
}
export const SoftOutline = builtIn<Component<SoftOutline>>("SoftOutline");

export interface Source {
  family: number;
  clip: ClipId;
  partner: [ClipId, number] | undefined;
}

export interface Sparks {
  burst: number | undefined;
  stream: [number, number] | undefined;
  life: [number, number] | undefined;
  speed: [number, number] | undefined;
  spread: number | undefined;
  fall: number | undefined;
  drag: number | undefined;
  sizes: [number, number] | undefined;
  colors: [number, number] | undefined;
  glow: boolean;
}

export type SpawnPoint = ComponentValue;
export const SpawnPoint = builtIn<Component<SpawnPoint>>("SpawnPoint");

export interface Sprite extends ComponentValue {
  sheet: string;
  frame: number;
  scale: Vec2;
  layer: number;
  color: [number, number, number, number];
  facing: number;
  clip: string | undefined;
  onceFrom: Tick | undefined;
  /** The same, playing a clip again and again. */
  looping(clip: string): Sprite;
  /** The same, playing a clip once from a tick. */
  once(clip: string, start: Tick): Sprite;
}
export const Sprite = builtIn<{
  /** The first frame of a sheet. */
  of(sheet: string, fields?: Draft<Sprite>): Sprite;
} & Component<Sprite>>("Sprite");

export type Stage = "Gathering" | "Countdown" | "Playing" | "Results";

export type Stance = "Standing" | "Wobbly" | "Reeling" | "Limp";

export interface Stats {
  players: number;
  roundTripMs: number;
  loss: number;
  corrections: number;
  bytesSent: number;
  bytesReceived: number;
}

export type Status = "Title" | "Connecting" | "Loading" | "Playing" | "Interrupted" | "Refused" | "Dropped";

export interface StoreAnswer {
  reply: Reply;
  value: string | undefined;
  isChanged: boolean;
  leaders: Leader[];
}

export interface Surface {
  friction: number;
  restitution: number;
  rollingResistance: number;
  velocity: Vec3;
}

export interface Surfaces extends ComponentValue {
  palette: Surface[];
  ofParts: number[];
}
export const Surfaces = builtIn<Component<Surfaces>>("Surfaces");

export interface Swimmer extends ComponentValue {
  rise: number;
  speed: number;
  isSwimming: boolean;
}
export const Swimmer = builtIn<Component<Swimmer>>("Swimmer");

export interface Tag extends ComponentValue {
  value: string;
}
export const Tag = builtIn<((value: Draft<string>) => Tag) & Component<Tag>>("Tag");

export interface Team extends ComponentValue {
  value: number;
}
export const Team = builtIn<((value: Draft<number>) => Team) & Component<Team>>("Team");

export type TeamOnly = ComponentValue;
export const TeamOnly = builtIn<Component<TeamOnly>>("TeamOnly");

export interface Teleports extends ComponentValue {
  value: number;
}
export const Teleports = builtIn<((value: Draft<number>) => Teleports) & Component<Teleports>>("Teleports");

export type Tick = number;

export interface Touch extends ComponentValue {
  entities: [Entity, Entity];
  began: boolean;
  impulse: number;
}
export const Touch = builtIn<Component<Touch>>("Touch");

export interface Track {
  source: Source | undefined;
  repeat: Repeat;
  speed: number;
  phase: number;
  bounced: boolean;
  ended: boolean;
  weight: number;
  fade: number;
  serial: number;
}

export interface Travel extends ComponentValue {
  room: string;
  server: string | undefined;
  carried: [string, Uint8Array][];
  companions: Entity[];
}
export const Travel = builtIn<{
  /** Sends the player who is given it to another room, with any companions. */
  to(room: string, companions?: Draft<Entity[]>, fields?: Draft<Travel>): Travel;
} & Component<Travel>>("Travel");

export interface Turn {
  at: Vec3;
  by: [Crossing, number | undefined] | undefined;
}

export interface Typed {
  text: string;
  widget: Widget;
}

export interface Vehicle extends ComponentValue {
  wheels: Wheel[];
  engine: Engine;
  frequency: number;
  damping: number;
  antiRoll: number;
  friction: number;
  slipAngle: number;
  brakes: number;
  steering: number;
  stability: number;
  drag: number;
}
export const Vehicle = builtIn<{
  /** The body that suits the default vehicle. */
  carBody(): Body;
  /** One whose wheels are mounted at this corner and its mirror images. */
  onFourWheels(corner: Vec3Like, radius: number, fields?: Draft<Vehicle>): Vehicle;
} & Component<Vehicle>>("Vehicle");

export interface Velocity extends ComponentValue {
  linear: Vec3;
  angular: Vec3;
}
export const Velocity = builtIn<Component<Velocity>>("Velocity");

export interface Viewfinder extends ComponentValue {
  value: { Perspective: number } | { Orthographic: number };
}
export const Viewfinder = builtIn<((value: Draft<{ Perspective: number } | { Orthographic: number }>) => Viewfinder) & Component<Viewfinder>>("Viewfinder");

export interface Walker extends ComponentValue {
  walk: Vec2;
  velocity: Vec3;
  grounded: boolean;
  groundNormal: Vec3;
  ground: Entity | undefined;
  hit: [Entity, Vec3] | undefined;
  moved: Vec3;
  balance: Balance | undefined;
  /** Leaves the ground at this many m/s. */
  jump(speed: number): void;
}
export const Walker = builtIn<Component<Walker>>("Walker");

export interface WallJump {
  push: number;
  lift: number;
}

export interface WallRun {
  minSpeed: number;
  seconds: number;
  gravity: number;
}

export interface Water extends ComponentValue {
  surface: Vec3;
  halfSize: Vec2;
  depth: number;
  density: number;
  current: Vec3;
  waves: Waves;
  drag: number;
  /** The same, with waves. */
  wavy(height: number, length: Vec2Like): Water;
  /** How far a point is under the surface at a time of the match, if it is over or in this water. */
  depthAt(point: Vec3Like, seconds: number): number | undefined;
}
export const Water = builtIn<{
  /** Still water, with the middle of its surface at a point. */
  at(surface: Vec3Like, halfSize: Vec2Like, depth: number, fields?: Draft<Water>): Water;
} & Component<Water>>("Water");

export interface Waves {
  height: number;
  length: Vec2;
}

export interface Wheel {
  mount: Vec3;
  radius: number;
  travel: number;
  steers: number;
  isDriven: boolean;
  hasHandbrake: boolean;
}

export interface Widget {
  handle: number;
  /** Adds a column. */
  column(): Widget;
  /** Adds a row. In a loop over things that come and go, give each a key, so that a press reaches the right one. */
  row(key?: string): Widget;
  /** Adds a column that scrolls beyond this height. */
  list(label: string, height: number): Widget;
  /** Adds a grid. */
  grid(columns: number): Widget;
  /** Adds a gap that takes up the room that is left. */
  spacer(): Widget;
  /** Adds text that wraps. */
  text(text: string): Widget;
  /** Adds larger text. */
  heading(text: string): Widget;
  /** Adds a square of colour. */
  swatch(rgb: number, side: number): Widget;
  /** Adds a bar that is filled to `share`, from 0 to 1. */
  progress(label: string, share: number): Widget;
  /** Adds a button. */
  button(label: string): Widget;
  /** Adds a button that shows what is put in it. */
  pressable(label: string): Widget;
  /** Adds a switch, and gives how it now stands. */
  toggle(label: string, on: boolean): boolean;
  /** Adds a slider, and gives its value now. */
  slider(label: string, value: number, low: number, high: number, step: number): number;
  /** Adds a choice of a few options, and gives the index of the chosen. */
  choice(label: string, chosen: number, options: Draft<string[]>): number;
  /** Adds tabs, and gives the index of the open one. */
  tabs(labels: Draft<string[]>): number;
  /** Adds a line of text to edit, with a caption. */
  textField(label: string, text: string): Typed;
  /** Whether it has been pressed since the last frame. */
  pressed(): boolean;
  /** Whether Enter has been pressed in it. */
  submitted(): boolean;
  /** Whether the player has asked to close this dialog. */
  dismissed(): boolean;
  /** Sets its width, in logical pixels. */
  width(width: number): Widget;
  /** Has it take up the room that is left. */
  grow(): Widget;
  /** Places it across its parent. */
  align(side: Align): Widget;
  /** Sets the gap between what it holds. */
  gap(gap: number): Widget;
  /** Sets the room inside its edges. */
  padding(x: number, y: number): Widget;
  /** Sets the colour behind it. */
  fill(rgb: number): Widget;
  /** Sets the colour of its text. */
  color(rgb: number): Widget;
  /** Sets the size of its text. */
  textSize(size: number): Widget;
  /** Makes its text bold. */
  bold(): Widget;
  /** Makes its text faint. */
  faint(): Widget;
  /** Marks a button as the main one. */
  primary(): Widget;
  /** Sets what an empty field shows. */
  hint(text: string): Widget;
  /** Sets how much a field can hold. */
  maxChars(count: number): Widget;
  /** Sets what is shown while the pointer rests on it. */
  tooltip(text: string): Widget;
  /** Greys it out, if that is true. */
  disabled(isDisabled: boolean): Widget;
  /** Gives it the focus. */
  focus(): Widget;
}

export interface Zone extends ComponentValue {
  value: number;
}
export const Zone = builtIn<((value: Draft<number>) => Zone) & Component<Zone>>("Zone");
