# Asks for a room on a server of the current build that is in use, or else on a fresh one.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: my-game
        build: current
      matchExpressions:
        # A server sets this label when it is about to stop.
        - { key: agones.dev/sdk-closing, operator: NotIn, values: ["true"] }
      gameServerState: Allocated
      counters:
        rooms:
          # Raise it if the game opens more rooms for a match, with `Travel`.
          minAvailable: 1
    - matchLabels:
        agones.dev/fleet: my-game
      gameServerState: Ready
  # The room counts at once, so that a burst of allocations cannot overfill a server.
  counters:
    rooms:
      action: Increment
      amount: 1
