package etcd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// AlarmNoSpace is raised when a database passes its quota, and stops all writes until it is disarmed.
const AlarmNoSpace = "NOSPACE"

// Cluster is what the member that the client is connected to knows of its cluster.
type Cluster struct {
	ID       uint64
	Version  string
	Revision int64
	// Members are in the order of their names.
	Members []Member
	Alarms  []Alarm
}

// Member is one server of a cluster.
type Member struct {
	ID                   uint64
	Name                 string
	ClientURLs, PeerURLs []string
	Leader, Learner      bool
}

// Alarm is a fault that a member has raised.
type Alarm struct {
	MemberID uint64
	Type     string
}

// FindCluster describes the cluster.
func (c *Client) FindCluster(ctx context.Context) (Cluster, error) {
	members, err := c.cluster.MemberList(ctx, &pb.MemberListRequest{Linearizable: true})
	if err != nil {
		return Cluster{}, err
	}
	status, err := c.maintenance.Status(ctx, &pb.StatusRequest{})
	if err != nil {
		return Cluster{}, err
	}
	alarms, err := c.maintenance.Alarm(ctx, &pb.AlarmRequest{Action: pb.AlarmRequest_GET})
	if err != nil {
		return Cluster{}, err
	}

	cluster := Cluster{
		ID: status.GetHeader().GetClusterId(), Version: status.Version, Revision: status.GetHeader().GetRevision(),
	}
	for _, member := range members.Members {
		cluster.Members = append(cluster.Members, Member{
			ID:         member.ID,
			Name:       member.Name,
			ClientURLs: member.ClientURLs,
			PeerURLs:   member.PeerURLs,
			Leader:     member.ID == status.Leader,
			Learner:    member.IsLearner,
		})
	}
	slices.SortFunc(cluster.Members, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	for _, alarm := range alarms.Alarms {
		cluster.Alarms = append(cluster.Alarms, Alarm{MemberID: alarm.MemberID, Type: alarm.Alarm.String()})
	}
	return cluster, nil
}

// Disarm clears an alarm.
func (c *Client) Disarm(ctx context.Context, alarm Alarm) error {
	_, err := c.maintenance.Alarm(ctx, &pb.AlarmRequest{
		Action:   pb.AlarmRequest_DEACTIVATE,
		MemberID: alarm.MemberID,
		Alarm:    pb.AlarmType(pb.AlarmType_value[alarm.Type]),
	})
	return err
}

// Compact discards the history before a revision, and waits until it is gone.
// It reports false if that had been done already.
func (c *Client) Compact(ctx context.Context, revision int64) (bool, error) {
	_, err := c.kv.Compact(ctx, revision, clientv3.WithCompactPhysical())
	return err == nil, ignore(err, rpctypes.ErrCompacted)
}

// MemberSize returns the size in bytes of a member's database. It fails
// transiently unless the member answers and has caught up with a leader.
func (c *Client) MemberSize(ctx context.Context, member Member) (size int64, err error) {
	err = c.visit(ctx, member, func(direct connection, status *pb.StatusResponse) error {
		size = status.DbSize
		_, err := pb.NewClusterClient(direct).MemberList(ctx, &pb.MemberListRequest{Linearizable: true})
		return err
	})
	return size, err
}

// Defragment rewrites one member's database. The member serves nothing meanwhile.
func (c *Client) Defragment(ctx context.Context, member Member) error {
	return c.visit(ctx, member, func(direct connection, _ *pb.StatusResponse) error {
		_, err := pb.NewMaintenanceClient(direct).Defragment(ctx, &pb.DefragmentRequest{})
		return err
	})
}

// visit connects to one member. The client's own endpoints come first, because
// those that a member advertises may not lead to it from here.
func (c *Client) visit(ctx context.Context, member Member, do func(connection, *pb.StatusResponse) error) error {
	unlock, err := c.visiting.Lock(ctx, "")
	if err != nil {
		return err
	}
	defer unlock()
	session := c.session
	if c.settings.MaxConnections == 1 {
		resume, err := c.route.pause(ctx)
		if err != nil {
			return err
		}
		defer resume()
		// Requests that wait for the route hold the gate, which a new token needs.
		session = session.apart()
	}

	// A member that advertises nothing usable may still be behind one of our endpoints.
	advertised, _, _ := parseEndpoints(strings.Join(member.ClientURLs, ","), c.route.endpoints[0].tls)
	var failure error
	for _, candidate := range slices.Concat(c.route.endpoints, advertised) {
		direct := connection{&route{settings: c.settings, endpoints: []endpoint{candidate}}, session}
		status, err := pb.NewMaintenanceClient(direct).Status(ctx, &pb.StatusRequest{})
		if err == nil && status.GetHeader().GetMemberId() == member.ID {
			defer direct.route.close()
			return do(direct, status)
		}
		direct.route.close()
		failure = cmp.Or(err, error(client.Errorf(nil, "endpoint %s is another member", candidate.address()).
			WithRemedy("List an endpoint for each member in the provider's url.")))
	}
	return fmt.Errorf("member %q: %w", member.Name, failure)
}
