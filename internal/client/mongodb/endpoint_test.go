package mongodb

import (
	"crypto/tls"
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestEndpoint_keepsTheWayInAndNothingOfTheLogin(t *testing.T) {
	for _, c := range []struct {
		url, database string
		tls           *tls.Config
		want          string
	}{
		{url: "mongodb://root:pw@a,[::1],b:1/own?REPLICASET=main&authSource=own&appName=x&w=1",
			want: "mongodb [a:27017 [::1]:27017 b:1] replicaSet=main"},
		{url: "mongodb://a/?ssl=true&tlsInsecure=true&directConnection=true", database: "shop",
			want: "mongodb [a:27017] authSource=shop&directConnection=true&tls=true"},
		{url: "mongodb://a/?tls=false", tls: &tls.Config{}, want: "mongodb [a:27017] tls=true"},
		{url: "mongodb+srv://db.example.com/?tls=false&srvServiceName=x",
			want: "mongodb+srv [db.example.com] srvServiceName=x&tls=false"},
		{url: "mongodb://%2Ftmp%2Fmongodb.sock/", want: "mongodb [] "},
	} {
		settings := client.NewSettings(c.url)
		settings.TLS = c.tls
		connected, err := New(settings)
		if err != nil {
			t.Fatal(err)
		}
		endpoint := connected.Endpoint(c.database)
		if got := fmt.Sprint(endpoint.Scheme, " ", endpoint.Addresses, " ", endpoint.Options.Encode()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.url, got, c.want)
		}
	}
}
