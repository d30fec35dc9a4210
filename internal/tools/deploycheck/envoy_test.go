package deploycheck

import (
	"regexp"
	"strings"
	"testing"
	"time"

	bootstrap "github.com/envoyproxy/go-control-plane/envoy/config/bootstrap/v3"
	route "github.com/envoyproxy/go-control-plane/envoy/config/route/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/router/v3"
	manager "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/network/http_connection_manager/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/retry/host/previous_hosts/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/transport_sockets/tls/v3"
	upstream "github.com/envoyproxy/go-control-plane/envoy/extensions/upstreams/http/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const envoyFile = "deploy/envoy/envoy.yaml"

// readEnvoy refuses a field or a type that Envoy's API lacks.
func readEnvoy(t *testing.T) *bootstrap.Bootstrap {
	if strings.Contains(read(t, envoyFile), "<<:") {
		t.Fatal("Envoy's YAML parser takes aliases, but no merge keys")
	}
	var config bootstrap.Bootstrap
	if err := protojson.Unmarshal(documents(t, envoyFile)[0], &config); err != nil {
		t.Fatal(err)
	}
	return &config
}

func TestEnvoysOwnRulesAcceptItsConfiguration(t *testing.T) {
	// Validation stops at a typed_config, and this walk goes in.
	err := protorange.Range(readEnvoy(t).ProtoReflect(), func(at protopath.Values) error {
		if message, ok := at.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if ruled, ok := message.Interface().(interface{ ValidateAll() error }); ok {
				return ruled.ValidateAll()
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestEnvoysPoolsAreTheServicesOfTheirRoles(t *testing.T) {
	services, pools := readManifests(t).services, readEnvoy(t).StaticResources.Clusters
	if len(pools) != len(services) {
		t.Errorf("%d pools for %d services", len(pools), len(services))
	}
	for _, pool := range pools {
		address := pool.LoadAssignment.Endpoints[0].LbEndpoints[0].GetEndpoint().Address.GetSocketAddress()
		service, found := services[address.Address]
		if !found || service.Name != "linklog-"+pool.Name || service.Spec.Ports[0].Port != int32(address.GetPortValue()) {
			t.Errorf("the pool %s goes to %v", pool.Name, address)
		}
		if path := pool.HealthChecks[0].GetHttpHealthCheck().GetPath(); path != "/readyz" {
			t.Errorf("the pool %s checks %q", pool.Name, path)
		}
	}
}

func TestEnvoyClosesAnIdleConnectionBeforeANodeDoes(t *testing.T) {
	stated := regexp.MustCompile(`An idle connection is kept for (\d+) seconds`).FindStringSubmatch(read(t, "docs/reference/edge.md"))
	if stated == nil {
		t.Fatal("docs/reference/edge.md no longer says how long a node keeps an idle connection")
	}
	nodes, _ := time.ParseDuration(stated[1] + "s") // digits always parse
	for _, pool := range readEnvoy(t).StaticResources.Clusters {
		var options upstream.HttpProtocolOptions
		err := pool.TypedExtensionProtocolOptions[string(proto.MessageName(&options))].UnmarshalTo(&options)
		if idle := options.GetCommonHttpProtocolOptions().GetIdleTimeout().AsDuration(); err != nil || idle <= 0 || idle >= nodes {
			t.Errorf("the pool %s keeps one for %v, and a node for %v (%v)", pool.Name, idle, nodes, err)
		}
	}
}

func httpsRoutes(t *testing.T) []*route.Route {
	var https manager.HttpConnectionManager
	if err := readEnvoy(t).StaticResources.Listeners[0].FilterChains[0].Filters[0].GetTypedConfig().UnmarshalTo(&https); err != nil {
		t.Fatal(err)
	}
	return https.GetRouteConfig().VirtualHosts[0].Routes
}

func TestEnvoySendsEachRequestToARoleThatServesIt(t *testing.T) {
	routes := httpsRoutes(t)
	for request, want := range map[string]string{
		"GET /aB3xK9q":          "read",
		"GET /v1x":              "read",
		"GET /metrics":          "",
		"GET /metrics2":         "read",
		"POST /apple":           "read",
		"POST /report":          "read",
		"HEAD /app/":            "read",
		"GET /app/data/clicks":  "read",
		"GET /v1/links/a/stats": "read",
		"GET /v1/exports":       "read",
		"POST /v1/links":        "write",
		"PATCH /v1/links/a":     "write",
		"DELETE /v1/keys/k":     "write",
		"POST /v1/suspensions":  "write",
		"POST /app/shorten":     "write",
	} {
		if got := actionFor(routes, request).GetCluster(); got != want {
			t.Errorf("%s goes to %q, want %q", request, got, want)
		}
	}
}

func TestEnvoyResendsACommandOrAFormOnlyIfNoNodeGotIt(t *testing.T) {
	routes := httpsRoutes(t)
	for _, request := range []string{"POST /once", "POST /report", "POST /v1/links", "PATCH /v1/links/a", "POST /app/shorten"} {
		if got := actionFor(routes, request).GetRetryPolicy().GetRetryOn(); got != "connect-failure,reset-before-request" {
			t.Errorf("%s is sent again on %q", request, got)
		}
	}
}

// actionFor knows as much of Envoy's matching as the file uses: a path, a prefix or a pattern, and a pattern for the method.
func actionFor(routes []*route.Route, request string) *route.RouteAction {
	method, path, _ := strings.Cut(request, " ")
	whole := func(pattern, text string) bool { return regexp.MustCompile("^(" + pattern + ")$").MatchString(text) }
	for _, r := range routes {
		matches := strings.HasPrefix(path, r.Match.GetPrefix())
		if exact := r.Match.GetPath(); exact != "" {
			matches = path == exact
		}
		if pattern := r.Match.GetSafeRegex(); pattern != nil {
			matches = whole(pattern.Regex, path)
		}
		for _, header := range r.Match.Headers {
			matches = matches && header.Name == ":method" && whole(header.GetStringMatch().GetSafeRegex().GetRegex(), method) != header.InvertMatch
		}
		if matches {
			return r.GetRoute()
		}
	}
	return nil
}
