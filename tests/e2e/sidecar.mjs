// A stand-in for Agones: one GameServer's sidecar, and the allocator, run on the files in deploy/.
// It follows pkg/sdkserver and pkg/gameserverallocations of Agones's source.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { load } from "js-yaml";

const [fleet, allocation] = ["fleet", "allocation"].map((name) => load(readFileSync(`deploy/${name}.yaml`, "utf8")));

/** @param {object} selector @param {object} agones @returns {boolean} */
function matches(selector, { state, labels, rooms }) {
  const { minCount = 0, minAvailable = 0 } = selector.counters?.rooms ?? {};
  const holds = ({ key, operator, values }) => values.includes(labels[key]) === { In: true, NotIn: false }[operator];
  return state === selector.gameServerState
    && Object.entries(selector.matchLabels).every(([key, value]) => labels[key] === value)
    && (selector.matchExpressions ?? []).every(holds)
    && rooms.count >= minCount && rooms.capacity - rooms.count >= minAvailable;
}

/** Listens on a free port until the test ends. It is as strict about bodies as the real one. */
export async function sidecar(t) {
  const labels = { "agones.dev/fleet": fleet.metadata.name, ...fleet.spec.template.metadata?.labels };
  const rooms = { ...fleet.spec.template.spec.counters.rooms };
  const agones = { state: "Scheduled", labels, annotations: {}, rooms, players: new Set(), calls: [], faults: [] };
  let allocations = 0;
  function markAllocated() {
    agones.annotations["agones.dev/last-allocated"] = new Date(++allocations).toISOString();
    return (agones.state = "Allocated");
  }
  function changeRooms({ count = `${rooms.count}`, countDiff = "0" }) {
    const next = Number(count) + Number(countDiff);
    return typeof countDiff === "string" && next >= 0 && next <= rooms.capacity && Object.assign(rooms, { count: next });
  }
  const writes = {
    "POST /ready": () => (agones.state = "Ready"),
    "POST /health": () => true,
    "POST /allocate": markAllocated,
    "POST /shutdown": () => (agones.state = "Shutdown"),
    "PUT /metadata/label": ({ key, value }) => (agones.onLabel?.(value), (labels[`agones.dev/sdk-${key}`] = value)),
    "POST /v1beta1/lists/players:addValue": ({ value }) => !agones.players.has(value) && agones.players.add(value),
    "POST /v1beta1/lists/players:removeValue": ({ value }) => agones.players.delete(value),
    "PATCH /v1beta1/counters/rooms": changeRooms,
  };
  const reads = {
    "GET /gameserver": () => ({
      object_meta: { labels, annotations: agones.annotations },
      status: { state: agones.state, address: "192.0.2.1", ports: [{ port: 7001 }] },
    }),
    "GET /v1beta1/counters/rooms": () => ({ name: "rooms", count: `${rooms.count}`, capacity: `${rooms.capacity}` }),
  };
  const server = createServer(async (request, response) => {
    const [call, body] = [`${request.method} ${request.url}`, Buffer.concat(await request.toArray())];
    agones.calls.push(call);
    if (!reads[call] && !(body.length && writes[call]?.(JSON.parse(body)))) {
      agones.faults.push(call);
      response.statusCode = 500;
    }
    response.end(JSON.stringify(reads[call]?.() ?? {}));
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");

  return Object.assign(agones, {
    server,
    env: { AGONES_SDK_HTTP_PORT: `${server.address().port}` },
    count: (call) => agones.calls.filter((made) => made === call).length,
    /** Creates allocation.yaml, and says whether it chose this server. */
    allocate() {
      if (!allocation.spec.selectors.some((selector) => matches(selector, agones))) return false;
      const { action, amount } = allocation.spec.counters?.rooms ?? {};
      if (action === "Increment") rooms.count = Math.min(rooms.count + amount, rooms.capacity);
      return Boolean(markAllocated());
    },
    /** What a change of the fleet's template does to a server that is allocated. */
    rollOut: () => Object.assign(labels, fleet.spec.allocationOverflow?.labels),
  });
}
