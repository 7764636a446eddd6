apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: my-game
spec:
  replicas: 2
  # After a rollout, servers of the old build that are in use play on, but get no new matches.
  allocationOverflow:
    labels:
      build: old
  template:
    metadata:
      labels:
        build: current
    spec:
      ports:
        # TCP for the page and the WebSocket, and UDP of the same number for WebTransport.
        - name: game
          portPolicy: Dynamic
          protocol: TCPUDP
          containerPort: 4000
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      counters:
        # Open rooms, and allocations whose players have yet to come. The capacity is TICKWIND_ROOMS.
        rooms:
          count: 0
          capacity: 16
      lists:
        players:
          capacity: 256
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          # A service called `tickwind` would otherwise set TICKWIND_PORT.
          enableServiceLinks: false
          terminationGracePeriodSeconds: 60
          containers:
            - name: server
              image: my-game
              env:
                - { name: TICKWIND_AGONES, value: "true" }
                - { name: TICKWIND_ROOMS, value: "16" }
                - { name: TICKWIND_SEATS, value: "16" }
                - { name: TICKWIND_DRAIN, value: "30" }
                - { name: TICKWIND_TOKEN_KEY, value: /secret/key }
                # Reachable in the cluster, and not among the ports above.
                - { name: TICKWIND_METRICS, value: "0.0.0.0:9100" }
              resources:
                requests: { cpu: "1", memory: 256Mi }
              volumeMounts:
                - { name: token-key, mountPath: /secret, readOnly: true }
          volumes:
            - name: token-key
              secret:
                secretName: my-game-token-key
