package valkey

import (
	"maps"
	"strconv"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestCheckAdvertised(t *testing.T) {
	for _, c := range []struct {
		seed, node string
		accepted   bool
	}{
		{"cache.internal:6379", "10.0.0.2:6379", true},
		{"cache.internal:6379", "127.0.0.1:6380", false},
		{"cache.internal:6379", "LocalHost:6380", false},
		{"10.0.0.1:6379", "[::1]:6380", false},
		{"10.0.0.1:6379", "0.0.0.0:6380", false},
		{"localhost:6379", "127.0.0.1:6380", true},
		{"/run/valkey.sock", "127.0.0.1:6380", true},
	} {
		if err := checkAdvertised(c.seed, Node{Address: c.node}); (err == nil) != c.accepted {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestInfoFollows(t *testing.T) {
	primary := info{
		"role": "master", "master_replid": "a", "master_replid2": "earlier", "tcp_port": "7000", "connected_slaves": "1",
	}
	for _, c := range []struct {
		differs info
		want    bool
	}{
		{info{}, true},
		{info{"master_replid": "earlier"}, true},
		{info{"master_replid": "b", "master_link_status": "down"}, true},
		{info{"master_replid": "b", "master_link_status": "down", "master_port": "7001"}, false},
		{info{"master_replid": "b"}, false},
		{info{"role": "master"}, false},
	} {
		replica := info{"role": "slave", "master_replid": "a", "master_port": "7000", "master_link_status": "up"}
		maps.Copy(replica, c.differs)
		if replica.follows(primary) != c.want {
			t.Errorf("%v: want %t", c.differs, c.want)
		}
	}
}

func TestAccClient_otherServerAtAdvertisedAddress(t *testing.T) {
	ctx, primary, other := t.Context(), startNode(t), startNode(t)
	replica, err := primary.StartReplica(ctx)
	acctest.Must(t, err)
	acctest.Must(t, replica.Do(ctx, "CONFIG", "SET", "replica-announce-port", strconv.Itoa(other.Port)).Error())
	acctest.Must(t, primary.Do(ctx, "CLIENT", "KILL", "TYPE", "replica").Error())
	acctest.Must(t, primary.AwaitText(ctx, "port="+strconv.Itoa(other.Port), "INFO", "replication"))

	_, err = newClient(t, client.NewSettings(primary.URL()), Options{}).CreateUser(ctx, User{Name: "app"}, "")
	expectKind(t, err, nil, other.Address()+
		" as its replica, but the server that answers there does not replicate with it")

	listed := newClient(t, client.NewSettings(primary.URL()),
		Options{Nodes: []string{primary.Address(), replica.Address()}})
	_, err = listed.CreateUser(ctx, User{Name: "app"}, "")
	acctest.Must(t, err)
	if users, err := other.Do(ctx, "ACL", "USERS").AsStrSlice(); err != nil || len(users) != 1 {
		t.Errorf("the other server has the users %v, %v", users, err)
	}
}
