// Package etcd embeds etcd clusters for the tests and the demo.
package etcd

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	"golang.org/x/crypto/bcrypt"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

const root = "root"

// Service starts one member with authentication on.
var Service = sandbox.Service{
	Service: names.Etcd,
	Start: func(ctx context.Context, box *sandbox.Sandbox) (string, error) {
		cluster, err := Start(ctx, box, Options{RootPassword: rand.Text()})
		if err != nil {
			return "", err
		}
		return cluster.URL, nil
	},
}

// Options describe a cluster. The zero value is one member without TLS or authentication.
type Options struct {
	// Members is the size of the cluster.
	Members int
	// RootPassword turns authentication on.
	RootPassword string
	// JWT issues tokens that every change to a user or a role outdates.
	JWT bool
	// Authority turns TLS on, and demands a client certificate that it issued.
	Authority *sandbox.Authority
	// QuotaBytes limits the size of the database.
	QuotaBytes int64
	// LogFile, if set, gets the log, at the default level.
	LogFile string
	// Snapshot is a file to restore.
	Snapshot string
}

// Cluster is a running cluster.
type Cluster struct {
	// URL names every member, and holds root's password if there is one.
	URL string
	// Members are in the order of URL.
	Members []*Member
	// Root is the driver's own client. It is logged in if Options had a password.
	Root *clientv3.Client
}

// Member is one server of a cluster.
type Member struct {
	// URL is where it serves clients.
	URL string

	config *embed.Config
	server *embed.Etcd
}

// Stop ends the member. Stopping it again does nothing.
func (m *Member) Stop() {
	if m.server != nil {
		m.server.Close()
		m.server = nil
	}
}

// Start starts a cluster and waits until it serves.
func Start(ctx context.Context, box *sandbox.Sandbox, options Options) (*Cluster, error) {
	var (
		cluster          Cluster
		peers, endpoints []string
	)
	for index := range max(1, options.Members) {
		config, err := configure(box, fmt.Sprintf("member-%d", index+1), options)
		if err != nil {
			return nil, err
		}
		member := &Member{URL: config.AdvertiseClientUrls[0].String(), config: config}
		cluster.Members = append(cluster.Members, member)
		peers, endpoints = append(peers, config.InitialClusterFromName(config.Name)), append(endpoints, member.URL)
	}
	for _, member := range cluster.Members {
		member.config.InitialCluster = strings.Join(peers, ",")
		if err := member.start(options.Snapshot); err != nil {
			return nil, err
		}
		box.Defer(member.Stop)
	}

	ctx, cancel := context.WithTimeout(ctx, sandbox.StartTimeout)
	defer cancel()
	for _, member := range cluster.Members {
		select {
		case <-member.server.Server.ReadyNotify():
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for etcd: %w", ctx.Err())
		}
	}

	var err error
	if cluster.Root, err = connect(endpoints, options); err != nil {
		return nil, err
	}
	box.Defer(func() { _ = cluster.Root.Close() })
	cluster.URL = strings.Join(endpoints, ",")
	if options.RootPassword == "" {
		return &cluster, nil
	}
	cluster.URL = strings.Replace(cluster.URL, "://", "://"+url.UserPassword(root, options.RootPassword).String()+"@", 1)
	return &cluster, enableAuth(ctx, cluster.Root, options.RootPassword)
}

func configure(box *sandbox.Sandbox, name string, options Options) (*embed.Config, error) {
	dir, err := box.Dir(names.Etcd.Name)
	if err != nil {
		return nil, err
	}
	clientPort, err := box.Port()
	if err != nil {
		return nil, err
	}
	peerPort, err := box.Port()
	if err != nil {
		return nil, err
	}

	config := embed.NewConfig()
	config.Name, config.Dir = name, filepath.Join(dir, "data")
	config.UnsafeNoFsync, config.BcryptCost, config.QuotaBackendBytes = true, uint(bcrypt.MinCost), options.QuotaBytes
	if options.LogFile == "" {
		config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	} else {
		config.LogOutputs = []string{options.LogFile}
	}
	config.EnableGRPCGateway = false

	scheme := "http"
	if options.Authority != nil {
		files, err := options.Authority.WriteServerFiles(dir)
		if err != nil {
			return nil, err
		}
		scheme = "https"
		config.ClientTLSInfo = transport.TLSInfo{
			CertFile: files.Certificate, KeyFile: files.Key, TrustedCAFile: files.Authority, ClientCertAuth: true,
		}
	}
	config.ListenClientUrls = []url.URL{{Scheme: scheme, Host: sandbox.Address(clientPort)}}
	config.ListenPeerUrls = []url.URL{{Scheme: "http", Host: sandbox.Address(peerPort)}}
	config.AdvertiseClientUrls, config.AdvertisePeerUrls = config.ListenClientUrls, config.ListenPeerUrls

	if !options.JWT {
		return config, nil
	}
	key := filepath.Join(dir, "jwt.key")
	config.AuthToken = "jwt,sign-method=HS256,priv-key=" + key
	return config, os.WriteFile(key, []byte("a key that all members share"), 0o600)
}

func (m *Member) start(snapshotPath string) (err error) {
	if snapshotPath != "" {
		err = snapshot.NewV3(zap.NewNop()).Restore(snapshot.RestoreConfig{
			SnapshotPath:        snapshotPath,
			Name:                m.config.Name,
			OutputDataDir:       m.config.Dir,
			PeerURLs:            []string{m.config.AdvertisePeerUrls[0].String()},
			InitialCluster:      m.config.InitialCluster,
			InitialClusterToken: m.config.InitialClusterToken,
		})
		if err != nil {
			return err
		}
	}
	m.server, err = embed.StartEtcd(m.config)
	return err
}

func connect(endpoints []string, options Options) (*clientv3.Client, error) {
	config := clientv3.Config{
		Endpoints: endpoints, Username: root, Password: options.RootPassword, DialTimeout: sandbox.StartTimeout,
		Logger: zap.NewNop(),
	}
	if options.Authority != nil {
		issued, err := options.Authority.Issue(root)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair([]byte(issued.PEM), []byte(issued.KeyPEM))
		if err != nil {
			return nil, err
		}
		config.TLS = options.Authority.ClientConfig()
		config.TLS.Certificates = []tls.Certificate{pair}
	}
	return clientv3.New(config)
}

func enableAuth(ctx context.Context, driver *clientv3.Client, password string) error {
	if _, err := driver.UserAdd(ctx, root, password); err != nil {
		return err
	}
	if _, err := driver.UserGrantRole(ctx, root, root); err != nil {
		return err
	}
	_, err := driver.AuthEnable(ctx)
	return err
}
