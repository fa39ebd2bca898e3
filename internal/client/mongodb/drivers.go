package mongodb

import (
	"cmp"
	"context"
	"net"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/semaphore"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	// selectionTimeout replaces the driver's 30 s: the caller decides how long to go on trying.
	selectionTimeout  = 3 * time.Second
	disconnectTimeout = time.Second
)

// drivers keeps the driver in step with what it fixes at its start: the password
// and the size of its pools.
//
// The driver holds a connection to each member to watch it, and a pool for each
// member that it has sent commands to. MaxConnections covers them all, so a driver
// is replaced when it finds more members than it left room for, or a new primary.
type drivers struct {
	settings client.Settings
	address  connectionString
	// login replaces that of the settings and the address. One with no username is none.
	login *options.Credential

	mutex   sync.Mutex
	current *driver
}

type driver struct {
	*mongo.Client
	password string
	poolSize int
	// longCommands keeps them from taking the pool's last connection, unless it has only one.
	longCommands *semaphore.Weighted
	// users is guarded by the mutex of drivers.
	users int

	mutex             sync.Mutex
	members, routers  int
	primary           string
	primaryHasChanged bool
}

// use runs one request. A driver that is replaced meanwhile stays open until its last request ends.
func (d *drivers) use(ctx context.Context, request func(*driver) error) error {
	password, err := d.settings.PasswordOr(ctx, d.address.password)
	if err != nil {
		return err
	}
	acquired, err := d.acquire(password)
	if err != nil {
		return err
	}
	defer d.release(acquired)
	return request(acquired)
}

func (d *drivers) acquire(password string) (*driver, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if old := d.current; old == nil || old.password != password || old.outdated(d.settings.MaxConnections) {
		d.retire()
		var err error
		if d.current, err = d.open(password, old); err != nil {
			return nil, err
		}
	}
	d.current.users++
	return d.current, nil
}

func (d *drivers) release(used *driver) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if used.users--; used.users == 0 && used != d.current {
		used.disconnect()
	}
}

func (d *drivers) retire() {
	if d.current != nil && d.current.users == 0 {
		d.current.disconnect()
	}
	d.current = nil
}

func (d *drivers) close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.retire()
}

func (d *drivers) outdated() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.current != nil && d.current.outdated(d.settings.MaxConnections)
}

func (d *drivers) open(password string, previous *driver) (*driver, error) {
	settings, err := d.address.driverOptions(password)
	if err != nil {
		return nil, err
	}
	opened := &driver{password: password, members: len(settings.Hosts)}
	if previous != nil {
		previous.mutex.Lock()
		opened.members, opened.routers = previous.members, previous.routers
		previous.mutex.Unlock()
	}
	opened.poolSize = opened.roomInPool(d.settings.MaxConnections)
	opened.longCommands = semaphore.NewWeighted(int64(max(1, opened.poolSize-1)))

	settings.SetDialer(dialer(d.settings.Dial)).
		SetMinPoolSize(0).SetMaxPoolSize(uint64(opened.poolSize)).SetMaxConnecting(uint64(opened.poolSize)).
		SetRetryReads(false).SetRetryWrites(false).
		SetServerMonitoringMode(options.ServerMonitoringModePoll).
		SetServerMonitor(&event.ServerMonitor{TopologyDescriptionChanged: opened.observe})
	settings.AppName = cmp.Or(settings.AppName, new("terraform-provider-"+names.Provider))
	settings.ServerSelectionTimeout = cmp.Or(settings.ServerSelectionTimeout, new(selectionTimeout))
	// The URL's timeoutMS would reach the server as a limit on index builds.
	settings.Timeout = nil
	switch {
	case d.login == nil:
	case d.login.Username == "":
		settings.Auth = nil
	default:
		settings.SetAuth(*d.login)
	}
	if d.settings.TLS != nil {
		// The driver fills in each member's name.
		settings.SetTLSConfig(d.settings.TLS.Clone())
	}

	if opened.Client, err = mongo.Connect(settings); err != nil {
		return nil, client.Conceal(err, password)
	}
	return opened, nil
}

// briefly bounds a short request. Where a long command may hold the only
// connection, the request waits for it before its time starts.
func (d *driver) briefly(ctx context.Context, request func(context.Context) error) error {
	if d.poolSize == 1 {
		if err := d.longCommands.Acquire(ctx, 1); err != nil {
			return err
		}
		defer d.longCommands.Release(1)
	}
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	return request(ctx)
}

func (d *driver) observe(change *event.TopologyDescriptionChangedEvent) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	servers := change.NewDescription.Servers
	for _, server := range servers {
		switch server.Kind {
		case "Mongos":
			d.members, d.routers = len(servers), len(servers)
		case "RSPrimary":
			d.primaryHasChanged = d.primaryHasChanged || d.primary != "" && d.primary != server.Addr.String()
			d.members, d.primary = len(servers), server.Addr.String()
		}
	}
}

func (d *driver) outdated(maxConnections int) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.primaryHasChanged || d.roomInPool(maxConnections) < d.poolSize
}

// roomInPool is never less than one, without which nothing could be sent.
func (d *driver) roomInPool(maxConnections int) int {
	return max(1, (maxConnections-d.members)/max(1, d.routers))
}

func (d *driver) disconnect() {
	ctx, cancel := context.WithTimeout(context.Background(), disconnectTimeout)
	defer cancel()
	// Its only error is for a driver that is closed already.
	_ = d.Disconnect(ctx)
}

type dialer client.DialFunc

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}
