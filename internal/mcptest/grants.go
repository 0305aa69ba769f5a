package mcptest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	codeGrant    = "authorization_code"
	refreshGrant = "refresh_token"
	clientGrant  = "client_credentials"
	deviceGrant  = "urn:ietf:params:oauth:grant-type:device_code"
)

// A grant is one consent, which every token that descends from it shares.
type grant struct {
	client          *client
	scope, resource string
	refreshToken    string // the only one that is still good
	revoked         bool
}

type accessToken struct {
	*grant

	expires time.Time
}

// An authorization is a grant that has not been exchanged for tokens yet.
type authorization struct {
	*grant

	redirect, challenge string
	userCode            string
	approved            bool
}

func newGrant(c *client, form url.Values) *grant {
	return &grant{client: c, scope: form.Get("scope"), resource: form.Get("resource")}
}

func (i *Issuer) authorize(w http.ResponseWriter, r *Request) {
	c := i.clients[r.Form.Get("client_id")]
	if c == nil {
		oauthError(w, "invalid_client")
		return
	}
	back, err := url.Parse(r.Form.Get("redirect_uri"))
	if err != nil || !c.redirectsTo(back) {
		oauthError(w, "invalid_request")
		return
	}
	answer := url.Values{"state": {r.Form.Get("state")}, "iss": {i.URL}}
	switch {
	case r.Form.Get("response_type") != "code", r.Form.Get("state") == "",
		r.Form.Get("code_challenge_method") != "S256", r.Form.Get("code_challenge") == "":
		answer.Set("error", "invalid_request")
	case r.Form.Get("resource") == "":
		answer.Set("error", "invalid_target")
	default:
		code := rand.Text()
		i.codes[code] = &authorization{grant: newGrant(c, r.Form), redirect: r.Form.Get("redirect_uri"), challenge: r.Form.Get("code_challenge")}
		answer.Set("code", code)
	}
	back.RawQuery = answer.Encode()
	http.Redirect(w, r.Request, back.String(), http.StatusFound)
}

func (i *Issuer) startDevice(w http.ResponseWriter, r *Request) {
	c := i.authenticate(r)
	if c == nil {
		oauthError(w, "invalid_client")
		return
	}
	code, letters := rand.Text(), rand.Text()
	userCode := letters[:4] + "-" + letters[4:8]
	i.devices[code] = &authorization{grant: newGrant(c, r.PostForm), userCode: userCode}
	writeJSON(w, http.StatusOK, map[string]any{
		"device_code": code, "user_code": userCode, "expires_in": 600, "interval": 1,
		"verification_uri": i.URL + "/activate", "verification_uri_complete": i.URL + "/activate?user_code=" + userCode,
	})
}

func (i *Issuer) approveDevice(w http.ResponseWriter, r *Request) {
	for _, device := range i.devices {
		if device.userCode == r.Form.Get("user_code") {
			device.approved = true
			return
		}
	}
	http.NotFound(w, r.Request)
}

func (i *Issuer) authenticate(r *Request) *client {
	id, secret := r.PostForm.Get("client_id"), r.PostForm.Get("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		id, _ = url.QueryUnescape(user)
		secret, _ = url.QueryUnescape(password)
	}
	if c := i.clients[id]; c != nil && c.secret == secret {
		return c
	}
	return nil
}

func (i *Issuer) token(w http.ResponseWriter, r *Request) {
	kind := r.PostForm.Get("grant_type")
	if kind == refreshGrant {
		i.refreshes++
	}
	redeem := map[string]func(*client, url.Values) (*grant, string){
		codeGrant: i.redeemCode, refreshGrant: i.redeemRefresh, clientGrant: redeemClient, deviceGrant: i.redeemDevice,
	}[kind]
	switch c := i.authenticate(r); {
	case c == nil:
		oauthError(w, "invalid_client")
	case redeem == nil:
		oauthError(w, "unsupported_grant_type")
	case c.grants != nil && !slices.Contains(c.grants, kind):
		oauthError(w, "unauthorized_client")
	default:
		g, problem := redeem(c, r.PostForm)
		if problem == "" && (g.resource == "" || g.resource != r.PostForm.Get("resource")) {
			problem = "invalid_target"
		}
		if problem != "" {
			oauthError(w, problem)
			return
		}
		i.issue(w, g, kind != clientGrant)
	}
}

func (i *Issuer) redeemCode(c *client, form url.Values) (g *grant, problem string) {
	a := i.codes[form.Get("code")]
	delete(i.codes, form.Get("code"))
	sum := sha256.Sum256([]byte(form.Get("code_verifier")))
	if a == nil || a.client != c || a.redirect != form.Get("redirect_uri") || a.challenge != base64.RawURLEncoding.EncodeToString(sum[:]) {
		return nil, "invalid_grant"
	}
	return a.grant, ""
}

func (i *Issuer) redeemRefresh(c *client, form url.Values) (g *grant, problem string) {
	g = i.refresh[form.Get("refresh_token")]
	if g == nil || g.client != c || g.revoked {
		return nil, "invalid_grant"
	}
	// A rotated token that comes back may have been stolen.
	if g.refreshToken != form.Get("refresh_token") {
		g.revoked = true
		return nil, "invalid_grant"
	}
	return g, ""
}

func redeemClient(c *client, form url.Values) (g *grant, problem string) {
	if c.secret == "" {
		return nil, "unauthorized_client"
	}
	return newGrant(c, form), ""
}

func (i *Issuer) redeemDevice(c *client, form url.Values) (g *grant, problem string) {
	a := i.devices[form.Get("device_code")]
	switch {
	case a == nil || a.client != c:
		return nil, "invalid_grant"
	case !a.approved:
		return nil, "authorization_pending"
	}
	delete(i.devices, form.Get("device_code"))
	return a.grant, ""
}

func (i *Issuer) issue(w http.ResponseWriter, g *grant, refreshable bool) {
	token := "at_" + rand.Text()
	i.access[token] = &accessToken{grant: g, expires: time.Now().Add(i.config.Lifetime)}
	i.issued = append(i.issued, token)
	reply := map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": int(i.config.Lifetime.Seconds()), "scope": g.scope}
	if refreshable {
		g.refreshToken = "rt_" + rand.Text()
		i.refresh[g.refreshToken] = g
		i.issued = append(i.issued, g.refreshToken)
		reply["refresh_token"] = g.refreshToken
	}
	writeJSON(w, http.StatusOK, reply)
}
