// Package mongodb starts MongoDB replica sets that demand a login.
package mongodb

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	usualVersion  = "8.3.7"
	middleVersion = "7.0.34"
	oldestVersion = "6.0.16"

	// SetName is the name of every replica set that this package starts.
	SetName = "sandbox"
	// Administrator is the user who holds the role root.
	Administrator = "root"
)

// Service starts a replica set of one member.
var Service = sandbox.Service{
	Service: names.MongoDB,
	Start: func(ctx context.Context, box *sandbox.Sandbox) (string, error) {
		set, err := Start(ctx, box, Options{})
		if err != nil {
			return "", err
		}
		return set.URL(), nil
	},
}

// Options describe a replica set.
type Options struct {
	// Secondaries is the number of members beside the first primary.
	Secondaries int
	// Authority, if it is set, signs the members' certificates and makes them demand TLS.
	Authority *sandbox.Authority
	// Open turns off the checking of rights, as a server has it by default.
	Open bool
}

// ReplicaSet is a running replica set.
type ReplicaSet struct {
	// Addresses are the members', the first primary's first.
	Addresses []string
	// Password is the administrator's.
	Password string

	authority *sandbox.Authority
}

// URL returns the administrator's URL. It leaves TLS for the caller to ask for.
func (s *ReplicaSet) URL() string {
	address := url.URL{Scheme: "mongodb", User: url.UserPassword(Administrator, s.Password),
		Host: strings.Join(s.Addresses, ","), Path: "/"}
	return address.String()
}

// Start starts a replica set and waits until it takes writes.
func Start(ctx context.Context, box *sandbox.Sandbox, wanted Options) (*ReplicaSet, error) {
	version := sandbox.Pinned(sandbox.Version(names.MongoDB, usualVersion), usualVersion, middleVersion, oldestVersion)
	mongod, err := sandbox.Program{Name: "mongod", Package: "mongodb", Version: version,
		VersionFlag: "--version"}.Locate(ctx)
	if err != nil {
		return nil, err
	}
	shared, err := sharedFlags(box, wanted)
	if err != nil {
		return nil, err
	}

	set := &ReplicaSet{Password: rand.Text(), authority: wanted.Authority}
	var members []*sandbox.Process
	for range 1 + wanted.Secondaries {
		port, err := box.Port()
		if err != nil {
			return nil, err
		}
		data, err := box.Dir("mongodb")
		if err != nil {
			return nil, err
		}
		flags := append([]string{"--dbpath", data, "--port", strconv.Itoa(port)}, shared...)
		// A clean exit waits for an election, to spare data that is about to be deleted.
		member, err := box.Start(exec.Command(mongod, flags...), syscall.SIGKILL)
		if err != nil {
			return nil, err
		}
		members, set.Addresses = append(members, member), append(set.Addresses, sandbox.Address(port))
	}
	for i, member := range members {
		if err := member.Await(ctx, func(ctx context.Context) error { return set.greet(ctx, set.Addresses[i]) }); err != nil {
			return nil, err
		}
	}
	return set, set.initiate(ctx, members[0])
}

func sharedFlags(box *sandbox.Sandbox, wanted Options) ([]string, error) {
	dir, err := box.Dir("mongodb-keys")
	if err != nil {
		return nil, err
	}
	keyFile := filepath.Join(dir, "members.key")
	if err := os.WriteFile(keyFile, []byte(rand.Text()), 0o400); err != nil {
		return nil, err
	}
	flags := []string{
		"--bind_ip", sandbox.Host, "--nounixsocket", "--quiet", "--replSet", SetName,
		"--wiredTigerCacheSizeGB", "0.25", "--oplogSize", "64",
		"--setParameter", "enableTestCommands=1",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		"--setParameter", "ttlMonitorSleepSecs=1",
		"--setParameter", "scramSHA256IterationCount=5000",
	}
	if !wanted.Open {
		flags = append(flags, "--keyFile", keyFile)
	}
	authority := wanted.Authority
	if authority == nil {
		return flags, nil
	}

	issued, err := authority.Issue("localhost")
	if err != nil {
		return nil, err
	}
	authorityFile, certificateFile := filepath.Join(dir, "ca.pem"), filepath.Join(dir, "server.pem")
	err = errors.Join(
		os.WriteFile(authorityFile, []byte(authority.PEM), 0o600),
		os.WriteFile(certificateFile, []byte(issued.PEM+issued.KeyPEM), 0o600),
	)
	return append(flags, "--tlsMode", "requireTLS", "--tlsCAFile", authorityFile, "--tlsCertificateKeyFile",
		certificateFile,
		"--tlsAllowConnectionsWithoutCertificates"), err
}

// connect reaches one member with no login, which loopback may do until the first user exists.
func (s *ReplicaSet) connect(address string) (*mongo.Client, error) {
	settings := options.Client().SetHosts([]string{address}).SetDirect(true)
	if s.authority != nil {
		settings.SetTLSConfig(s.authority.ClientConfig())
	}
	return mongo.Connect(settings)
}

func (s *ReplicaSet) greet(ctx context.Context, address string) error {
	member, err := s.connect(address)
	if err != nil {
		return err
	}
	return errors.Join(member.Ping(ctx, nil), member.Disconnect(ctx))
}

func (s *ReplicaSet) initiate(ctx context.Context, first *sandbox.Process) (err error) {
	member, err := s.connect(s.Addresses[0])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, member.Disconnect(ctx)) }()
	admin := member.Database("admin")

	// A member that is alone elects itself at once, so the others join afterwards.
	members := bson.A{bson.M{"_id": 0, "host": s.Addresses[0]}}
	if err := admin.RunCommand(ctx, bson.M{"replSetInitiate": bson.M{"_id": SetName, "members": members}}).Err(); err != nil {
		return err
	}
	err = first.Await(ctx, func(ctx context.Context) error {
		return admin.RunCommand(ctx, bson.D{
			{Key: "createUser", Value: Administrator}, {Key: "pwd", Value: s.Password}, {Key: "roles", Value: bson.A{"root"}},
		}).Err()
	})
	if err != nil || len(s.Addresses) == 1 {
		return err
	}
	return s.addSecondaries(ctx, first, members)
}

func (s *ReplicaSet) addSecondaries(ctx context.Context, first *sandbox.Process, members bson.A) (err error) {
	settings := options.Client().ApplyURI(s.URL()).SetHosts(s.Addresses[:1]).SetDirect(true)
	if s.authority != nil {
		settings.SetTLSConfig(s.authority.ClientConfig())
	}
	primary, err := mongo.Connect(settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, primary.Disconnect(ctx)) }()
	admin := primary.Database("admin")

	for i, address := range s.Addresses[1:] {
		members = append(members, bson.M{"_id": i + 1, "host": address})
	}
	// Only a forced change may add several voters at once.
	config := bson.M{"_id": SetName, "version": 2, "members": members, "settings": bson.M{"heartbeatIntervalMillis": 500}}
	if err := admin.RunCommand(ctx, bson.D{{Key: "replSetReconfig", Value: config}, {Key: "force", Value: true}}).Err(); err != nil {
		return err
	}
	return first.Await(ctx, func(ctx context.Context) error {
		var status struct{ Members []struct{ StateStr string } }
		if err := admin.RunCommand(ctx, bson.M{"replSetGetStatus": 1}).Decode(&status); err != nil {
			return err
		}
		for _, member := range status.Members {
			if member.StateStr != "PRIMARY" && member.StateStr != "SECONDARY" {
				return errors.New("a member is in state " + member.StateStr)
			}
		}
		return nil
	})
}
