# Ends TLS, and sends commands to the write nodes and all else to the read nodes. It needs Envoy 1.32 or later.
# The names linklog-read and linklog-write must resolve to every node of their pool.

admin:
  address:
    socket_address: {address: 127.0.0.1, port_value: 9901}

static_resources:
  listeners:
    - name: https
      address:
        socket_address: {address: 0.0.0.0, port_value: 8443}
      per_connection_buffer_limit_bytes: 65536
      filter_chains:
        - transport_socket:
            name: envoy.transport_sockets.tls
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext
              common_tls_context:
                alpn_protocols: [h2, http/1.1]
                tls_params: {tls_minimum_protocol_version: TLSv1_2}
                tls_certificates:
                  - certificate_chain: {filename: /etc/envoy/tls/tls.crt}
                    private_key: {filename: /etc/envoy/tls/tls.key}
          transport_socket_connect_timeout: 10s
          filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: https
                # Appends the visitor's address to X-Forwarded-For.
                use_remote_address: true
                # A link's key may have a slash, which is %2F in the API's paths.
                path_with_escaped_slashes_action: KEEP_UNCHANGED
                request_headers_timeout: 30s
                common_http_protocol_options: {idle_timeout: 120s}
                http2_protocol_options: {max_concurrent_streams: 100}
                http_filters: &router
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                route_config:
                  virtual_hosts:
                    - name: linklog
                      domains: ["*"]
                      routes:
                        # Imports, exports and the event feed last as long as they keep moving, so the API has no
                        # timeout. A command is tried again only if no node can have seen it.
                        - name: commands
                          match:
                            safe_regex: {regex: "/(v[1-9]|app)/.*"}
                            headers: &not-a-read
                              - name: ":method"
                                string_match:
                                  safe_regex: {regex: GET|HEAD}
                                invert_match: true
                          route:
                            cluster: write
                            timeout: 0s
                            retry_policy: &if-unsent
                              retry_on: connect-failure,reset-before-request
                              num_retries: 2
                              retry_host_predicate: &another-node
                                - name: envoy.retry_host_predicates.previous_hosts
                                  typed_config:
                                    "@type": type.googleapis.com/envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate
                        - name: queries
                          match:
                            safe_regex: {regex: "/v[1-9]/.*"}
                          route:
                            cluster: read
                            timeout: 0s
                            retry_policy: *if-unsent
                        # Metrics are each node's own.
                        - name: metrics
                          match: {path: /metrics}
                          direct_response: {status: 404}
                        # A form that is sent again could use up one more of a link's visits.
                        - &forms
                          name: forms
                          match: {prefix: /, headers: *not-a-read}
                          route:
                            cluster: read
                            timeout: 15s
                            retry_policy: *if-unsent
                        - &visitors
                          name: visitors
                          match: {prefix: /}
                          route:
                            cluster: read
                            timeout: 15s
                            retry_policy:
                              retry_on: connect-failure,reset
                              num_retries: 2
                              retry_host_predicate: *another-node
                    # On a links_only domain, /app/… and /metrics are short links and /v1/ is no API, so every path goes to the read nodes.
                    # - name: links-only
                    #   domains: [go.example.com]
                    #   routes: [*forms, *visitors]

    - name: http
      address:
        socket_address: {address: 0.0.0.0, port_value: 8000}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: http
                request_headers_timeout: 30s
                common_http_protocol_options: {idle_timeout: 30s}
                http_filters: *router
                route_config:
                  virtual_hosts:
                    - name: upgrade
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          redirect: {https_redirect: true}

  clusters:
    - name: read
      type: STRICT_DNS
      dns_lookup_family: V4_PREFERRED
      lb_policy: LEAST_REQUEST
      connect_timeout: 1s
      load_assignment:
        cluster_name: read
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: linklog-read, port_value: 8080}
      # One 503 takes a node out, so a --drain of a few intervals is enough.
      health_checks: &health
        - http_health_check: {path: /readyz}
          interval: 2s
          no_traffic_interval: 2s
          timeout: 1s
          unhealthy_threshold: 2
          healthy_threshold: 1
      common_lb_config: &only-healthy
        healthy_panic_threshold: {value: 0}
      circuit_breakers: &limits
        thresholds:
          - {max_connections: 16384, max_pending_requests: 16384, max_requests: 16384, max_retries: 1024}
      # linklog closes an idle connection after 650 s, and a request sent at that moment would fail.
      typed_extension_protocol_options: &close-first
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          common_http_protocol_options: {idle_timeout: 600s}
          explicit_http_config: {http_protocol_options: {}}

    - name: write
      type: STRICT_DNS
      dns_lookup_family: V4_PREFERRED
      lb_policy: LEAST_REQUEST
      connect_timeout: 1s
      load_assignment:
        cluster_name: write
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: linklog-write, port_value: 8080}
      health_checks: *health
      common_lb_config: *only-healthy
      circuit_breakers: *limits
      typed_extension_protocol_options: *close-first
