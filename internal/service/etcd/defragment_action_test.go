package etcd_test

import (
	"context"
	"errors"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcdDefragment_threeMembers(t *testing.T) {
	t.Parallel()
	_, raw, cluster := own(t, etcdsandbox.Options{Members: 3, RootPassword: rootPassword})
	const waste = 4 << 20
	for range 8 {
		raw.put(map[string]string{"/large": strings.Repeat("x", waste/8)})
	}
	raw.put(map[string]string{"/large": "small"})
	raw.must(raw.Compact(t.Context(), raw.revision(), clientv3.WithCompactPhysical()))
	status := func(member *etcdsandbox.Member) *clientv3.StatusResponse {
		status, err := raw.Status(t.Context(), member.URL)
		acctest.Must(t, err)
		return status
	}
	shrunk := func() (members []bool) {
		for _, member := range cluster.Members {
			members = append(members, status(member).DbSize < waste/2)
		}
		return members
	}
	acctest.Eventually(t, "every member to compact", func() error {
		// Freed pages are counted when the next write commits.
		raw.put(map[string]string{"/tick": ""})
		if slices.ContainsFunc(cluster.Members, func(member *etcdsandbox.Member) bool { return status(member).DbSizeInUse > waste/2 }) {
			return errors.New("one still holds the history")
		}
		return nil
	})

	// With one endpoint, the other members are found by what they advertise.
	at := suite.At(withLogin(t, cluster.Members[0].URL, "root", rootPassword))
	_, err := at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{"members": ["member-4"]}`)
	acctest.ExpectError(t, err, `there is no member "member-4"`)
	raw.must(at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{"members": ["member-2"]}`))
	expect(t, "members that shrank", shrunk(), []bool{false, true, false})

	progress, err := at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{}`)
	acctest.Must(t, err)
	expect(t, "members that shrank", shrunk(), []bool{true, true, true})
	progress = slices.DeleteFunc(progress, func(line string) bool { return strings.HasPrefix(line, "Still") })
	inTurn := regexp.MustCompile(`^(Defragmenting member .*\nMember .* is healthy.*\n){3}Defragmented 3 members$`)
	if !inTurn.MatchString(strings.Join(progress, "\n")) {
		t.Errorf("the members did not take turns: %q", progress)
	}
	expect(t, "value", raw.values("/large")[""], "small")

	cluster.Members[2].Stop()
	acctest.Eventually(t, "a leader", func() error {
		return newClient(t, client.NewSettings(at.LoginURL(t))).SetKey(t.Context(), "/two", "left")
	})
	progress, err = at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{}`)
	acctest.ExpectError(t, err, `nothing was defragmented.*member "member-3".*refused`)
	expect(t, "progress", progress, nil)
}

func TestAccEtcdDefragment_recoversFromQuota(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{QuotaBytes: 1 << 20})
	put := func() error {
		_, err := raw.Put(t.Context(), "/large", strings.Repeat("x", 100_000))
		return err
	}
	for full := false; !full; {
		full = put() != nil
	}
	workspace := at.Workspace(t).Config(`
data "datatier_etcd_server" "test" {}
output "alarms" { value = join(",", data.datatier_etcd_server.test.alarms[*].type) }` + testAccKeyConfig("/mode", `value = "live"`))
	workspace.Fail("apply").Says(`alarms = "NOSPACE"`, "space exceeded.*disarm_space_alarm")

	raw.must(at.Invoke(t.Context(), t, "datatier_etcd_compact", `{"retain_revisions": 0}`))
	raw.must(at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{}`))
	expect(t, "a write while the alarm is up", put(), rpctypes.ErrNoSpace)
	raw.must(at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{"disarm_space_alarm": true}`))
	workspace.Apply().Says(`alarms = ""`)
}

func TestAccEtcdDefragment_oneConnection(t *testing.T) {
	t.Parallel()
	_, _, cluster := own(t, etcdsandbox.Options{})
	var open atomic.Int32
	settings := client.NewSettings(cluster.URL)
	dial := settings.Dial
	settings.MaxConnections = 1
	settings.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if open.Add(1) > 1 {
			t.Error("a second connection was opened")
		}
		conn, err := dial(ctx, network, address)
		return closeHook{conn, sync.OnceFunc(func() { open.Add(-1) })}, err
	}
	c := newClient(t, settings)
	described, err := c.FindCluster(t.Context())
	acctest.Must(t, err)
	acctest.Must(t, c.Defragment(t.Context(), described.Members[0]))
	acctest.Must(t, c.Ping(t.Context()))
}

func TestAccEtcdDefragment_renewsItsTokenWhileOthersWait(t *testing.T) {
	t.Parallel()
	_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	settings := client.NewSettings(cluster.URL)
	dial, beforeDial := settings.Dial, func() {}
	settings.MaxConnections = 1
	settings.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		beforeDial()
		return dial(ctx, network, address)
	}
	c := newClient(t, settings)
	described, err := c.FindCluster(t.Context())
	acctest.Must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), client.RequestTimeout)
	defer cancel()
	found := make(chan error, 1)
	beforeDial = sync.OnceFunc(func() {
		go func() {
			_, err := c.FindUser(ctx, "root")
			found <- err
		}()
		// This ends root's tokens.
		raw.must(raw.UserChangePassword(ctx, "root", rootPassword))
	})
	acctest.Must(t, c.Defragment(ctx, described.Members[0]))
	acctest.Must(t, <-found)
}

func TestAccEtcdDefragment_passesOverLearners(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	peer := "http://" + closedAddress(t, acctest.Sandbox(t))
	acctest.Eventually(t, "a learner", func() error {
		_, err := raw.MemberAddAsLearner(t.Context(), []string{peer})
		return err
	})
	progress, err := at.Invoke(t.Context(), t, "datatier_etcd_defragment", `{}`)
	acctest.Must(t, err)
	expect(t, "the learner is named first", strings.HasSuffix(progress[0], "which is a learner"), true)
	expect(t, "the last line", progress[len(progress)-1], "Defragmented 1 member")
}

type closeHook struct {
	net.Conn
	closed func()
}

func (c closeHook) Close() error {
	c.closed()
	return c.Conn.Close()
}
