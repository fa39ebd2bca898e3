package s3

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// MaxContent is the size of the largest object whose content the client reads.
	MaxContent = 16 << 20
	// transferTimeout bounds a request that carries an object or deletes many.
	transferTimeout = 10 * time.Minute
)

// request says what a call of the driver is about.
type request struct {
	// right is the IAM action that it needs, without "s3:".
	right string
	// root is the root element that a successful answer must have, if any.
	root string
	// long marks a transfer or a bulk delete.
	long bool
	// raw says that the caller reads the answer itself, so that the driver's failure to parse it does not count.
	raw bool
}

// answer is the server's last answer in one call. The driver alone cannot be relied on for it: it takes any 404 for
// a missing object and any XML for a setting, and it drops the elements that it does not know.
type answer struct {
	request
	header http.Header
	// body is cut off after one byte more than MaxContent, and is empty if the length was announced as more.
	body []byte
	// failure is the call's first.
	failure error
}

type answerKey struct{}

// call runs one operation of the driver, and judges its answers.
func (c *Client) call(ctx context.Context, r request, do func(context.Context, *minio.Core) error) (*answer, error) {
	result := &answer{request: r}
	api, err := c.api(ctx)
	if err != nil {
		return result, err
	}
	err = do(context.WithValue(ctx, answerKey{}, result), api)
	switch {
	case ctx.Err() != nil && result.failure == nil:
		return result, ctx.Err() // The driver ends a listing without a word.
	case result.failure != nil:
		return result, result.failure
	case r.raw && result.header != nil:
		return result, nil
	}
	return result, err
}

// send is call for an operation whose answer says nothing more.
func (c *Client) send(ctx context.Context, right string, do func(context.Context, *minio.Core) error) error {
	_, err := c.call(ctx, request{right: right}, do)
	return err
}

// clock returns the server's time, by which it expires objects and locks.
func (a *answer) clock() time.Time {
	if now, err := http.ParseTime(a.header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

// transport records each answer for call.
type transport struct {
	next *http.Transport
	// slots limits the requests under way. The limit of next is per host, and each bucket may be a host.
	slots chan struct{}
}

func newTransport(settings client.Settings) *transport {
	return &transport{
		slots: make(chan struct{}, settings.MaxConnections),
		next: &http.Transport{
			DialContext:         settings.Dial,
			TLSClientConfig:     settings.TLS.Clone(),
			TLSHandshakeTimeout: client.RequestTimeout,
			MaxConnsPerHost:     settings.MaxConnections,
			MaxIdleConnsPerHost: settings.MaxConnections,
			MaxIdleConns:        settings.MaxConnections,
			// An object that is stored with a content encoding must be read as it is stored.
			DisableCompression: true,
		},
	}
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	result, ok := req.Context().Value(answerKey{}).(*answer)
	if !ok {
		return nil, client.Errorf(nil, "a request was sent outside a call, which is a bug in the provider")
	}
	response, err := t.exchange(req, result)
	failure := client.ClassifyNetwork(err)
	if err == nil {
		failure = result.judge(req.Method, response.StatusCode)
	}
	if result.failure == nil {
		result.failure = failure
	}
	return response, err
}

func (t *transport) exchange(req *http.Request, result *answer) (*http.Response, error) {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
	timeout := client.RequestTimeout
	if result.long {
		timeout = transferTimeout
	}
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	defer cancel()
	response, err := t.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	received := response.Body
	defer received.Close()

	result.header, result.body = response.Header, nil
	if response.ContentLength <= MaxContent {
		if result.body, err = io.ReadAll(io.LimitReader(received, MaxContent+1)); err != nil {
			return nil, err
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(result.body))
	return response, nil
}
