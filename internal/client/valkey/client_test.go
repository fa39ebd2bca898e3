package valkey

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
	"github.com/datatier/terraform-provider-datatier/names"
)

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		"valkey://cache": "[cache:6379] : 0 tls=false ",
		" REDISS://admin:p%40ss@cache:6380/2\r\n": "[cache:6380] admin:p@ss 2 tls=true ",
		"redis://secret@[::1]":                    "[[::1]:6379] :secret 0 tls=false ",
		"valkey://a:1?master_set=main&addr=b:2":   "[a:1 b:2] : 0 tls=false main",
		"unix:///run/valkey.sock?db=1":            "[/run/valkey.sock] : 1 tls=false ",
	} {
		url, err := parseURL(address)
		acctest.Must(t, err)
		got := fmt.Sprintf("%v %s:%s %d tls=%t %s", url.InitAddress, url.Username, url.Password, url.SelectDB,
			url.TLSConfig != nil, url.Sentinel.MasterSet)
		if got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
	for address, want := range map[string]string{
		"valkey://":                "names no host",
		"valkey://:secret@":        "names no host",
		"http://cache":             "does not start with",
		"valkey://cache/one":       "database number",
		"valkey://cache?ssl=true":  "unknown parameter",
		"valkey://cache?db=-1":     "database number",
		"valkey://cache?masterset": "unknown parameter",
	} {
		_, err := parseURL(address)
		expectKind(t, err, nil, want)
	}
}

func TestCheckRightsSupported(t *testing.T) {
	limited := User{Selectors: []Permissions{{Databases: []int{1}}}}
	for _, c := range []struct{ product, version, want string }{
		{productValkey, "9.1.0", ""}, {productValkey, "9.0.3", "needs Valkey 9.1"},
		{productRedis, "10.0.0", "needs Valkey 9.1"},
	} {
		release, err := client.NewProduct(names.Sentence(c.product), c.version)
		acctest.Must(t, err)
		server := Server{Product: c.product, release: release}
		acctest.Must(t, server.checkRights(User{}))
		if err := server.checkRights(limited); c.want == "" {
			acctest.Must(t, err)
		} else {
			expectKind(t, err, client.ErrUnsupported, c.want)
		}
	}
}

func TestTLSServerName(t *testing.T) {
	for _, c := range []struct{ url, node, want string }{
		{"valkeys://cache.internal", "10.0.0.2:6379", "cache.internal"},
		{"valkeys://cache.internal", "node-2.internal:6379", "node-2.internal"},
		{"valkeys://10.0.0.1", "10.0.0.2:6379", "10.0.0.2"},
	} {
		if got := newClient(t, client.NewSettings(c.url), Options{}).tlsFor(c.node).ServerName; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestParseClusterNodes(t *testing.T) {
	const table = `a :7000@17000 myself,master - 0 0 1 connected 0-100
b 10.0.0.2:7000@17000,node-2.internal slave a 0 0 1 connected
c fd00::3:7000@17000,,tls-port=0 master - 0 0 2 connected
d 10.0.0.4:7000@17000 master,fail - 0 0 3 disconnected
e 10.0.0.5:7000@17000 master,fail - 0 0 4 disconnected 101-200
f 10.0.0.6:7000@17000 handshake - 0 0 0 connected
g :0@0 master,noaddr - 0 0 5 disconnected
`
	want := []Node{
		{"seed:7000", true}, {"node-2.internal:7000", false}, {"[fd00::3]:7000", true}, {"10.0.0.4:7000", false},
		{"10.0.0.5:7000", true},
	}
	if got := parseClusterNodes(table, "seed:7000"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestClassifyRefusal(t *testing.T) {
	for _, c := range []struct {
		text, code string
		kind       error
	}{
		{"WRONGPASS invalid username-password pair", "WRONGPASS", client.ErrAuthentication},
		{"NOPERM User a has no permissions to run the 'acl|setuser' command", "NOPERM", client.ErrPermission},
		{"LOADING Valkey is loading the dataset in memory", "LOADING", client.ErrUnreachable},
		{"READONLY You can't write against a read only replica.", "READONLY", client.ErrBusy},
		{"BUSYGROUP Consumer Group name already exists", "BUSYGROUP", client.ErrAlreadyExists},
		{"no such key", "ERR", client.ErrNotFound},
		{"unknown command 'ACL', with args beginning with: 'SETUSER' '#5e88'", "ERR", client.ErrUnsupported},
		{"CONFIG SET failed (possibly related to argument 'hz')", "ERR", nil},
		{"Error compiling function: no such key", "ERR", nil},
	} {
		got := classifyRefusal("node:1", command{"ACL", "SETUSER"}, c.text, nil)
		if got.Code != c.code || !errors.Is(got.Kind, c.kind) || strings.Contains(got.Message, "#5e88") {
			t.Errorf("%q: got %+v", c.text, *got)
		}
	}
}

func TestAccClient_connectionLimit(t *testing.T) {
	const limit = 2
	node := startNode(t)
	var open, overLimit atomic.Int32
	settings := client.NewSettings(node.URL())
	dial := settings.Dial
	settings.MaxConnections = limit
	settings.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if open.Add(1) > limit {
			overLimit.Add(1)
		}
		return countedConn{conn, sync.OnceFunc(func() { open.Add(-1) })}, err
	}
	c := newClient(t, settings, Options{})

	var group sync.WaitGroup
	for i := range 64 {
		group.Go(func() {
			key := GroupKey{Database: i % 8, Stream: "stream", Name: strconv.Itoa(i)}
			if err := c.CreateGroup(t.Context(), key, "$"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	groups, err := client.Collect(c.ListGroups(t.Context()))
	acctest.Must(t, err)
	for _, found := range groups {
		if i, _ := strconv.Atoi(found.Name); i%8 != found.Database {
			t.Errorf("group %d is in database %d", i, found.Database)
		}
	}
	c.Close()
	if len(groups) != 64 || overLimit.Load() > 0 || open.Load() != 0 {
		t.Errorf("%d groups, %d connections over the limit, %d left open", len(groups), overLimit.Load(), open.Load())
	}
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func TestAccClient_wrongEndpoints(t *testing.T) {
	primary := startNode(t)
	_, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	sentinel, err := primary.StartSentinel(t.Context())
	acctest.Must(t, err)
	web := httptest.NewServer(nil)
	defer web.Close()
	ping := func(url string) error { return newClient(t, client.NewSettings(url), Options{}).Ping(t.Context()) }

	expectKind(t, ping(sentinel.URL()), nil, "Add ?master_set")
	expectKind(t, ping(sentinel.URL()+"?master_set=other"), nil, `monitors no primary named "other"`)
	expectKind(t, ping(primary.URL()+"?master_set=main"), nil, "is not a Sentinel")
	expectKind(t, ping("valkey://"+primary.Address()), client.ErrAuthentication, "NOAUTH")
	expectKind(t, ping("valkey://"+web.Listener.Addr().String()), nil, "does not speak the protocol")

	// The first Sentinel is down, and the second has no user of that name and wants no password.
	acctest.Must(t, primary.Do(t.Context(), "ACL", "SETUSER", "admin", "on", ">secret", "+info").Error())
	acctest.Must(t, sentinel.Do(t.Context(), "ACL", "SETUSER", DefaultUser, "nopass").Error())
	closed, err := acctest.Sandbox(t).Port()
	acctest.Must(t, err)
	acctest.Must(t, ping("valkey://admin:secret@"+sandbox.Address(closed)+"?master_set=main&addr="+sentinel.Address()))
}

func TestAccClient_socketAndOldProtocol(t *testing.T) {
	box := acctest.Sandbox(t)
	dir, err := box.Dir("socket")
	acctest.Must(t, err)
	path := filepath.Join(dir, "s")
	_, err = valkeybox.Start(t.Context(), box, valkeybox.Options{Config: []string{"unixsocket " + path}})
	acctest.Must(t, err)
	user, err := newClient(t, client.NewSettings("unix://"+valkeybox.Password+"@"+path+"?protocol=2"), Options{}).
		FindUser(t.Context(), DefaultUser)
	if err != nil || !slices.Equal(user.Commands, []string{allCommands}) {
		t.Errorf("got %+v, %v", user, err)
	}
}
