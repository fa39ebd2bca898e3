// Package etcd manages the keys, users and roles of an etcd cluster.
package etcd

import (
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*etcd.Client] {
	return framework.Service[*etcd.Client]{
		Service: names.Etcd,
		URLDescription: "One or more endpoints with commas between them, as for `etcdctl`: " +
			"`https://etcd-1:2379,https://etcd-2:2379`. " +
			"`https` means verified TLS; `http`, or no scheme, means none. The first may hold `user:password@`. " +
			"Without a password, the common name of the client certificate is the user.",
		NewClient: func(settings client.Settings, _ framework.Options) (*etcd.Client, error) { return etcd.New(settings) },
		Sweepers:  sweepers(),
	}
}
