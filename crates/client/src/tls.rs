//! The TLS settings for a cluster. They accept some certificates that Go does and rustls does not.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};

use crate::config::Config;
use crate::error::{ConfigError, CredentialError};

/// A client certificate and its private key, both as PEM.
pub struct ClientCertificate {
    pub chain: Vec<u8>,
    pub key: Vec<u8>,
}

/// The settings for a cluster's server, and for its proxy if that has TLS too.
pub fn client_config(
    config: &Config,
    has_tls_proxy: bool,
    certificate: Option<&ClientCertificate>,
) -> Result<ClientConfig, ConfigError> {
    #[allow(
        deprecated,
        reason = "an API server needs no post-quantum key exchange"
    )]
    let provider = Arc::new(crypto::ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let verifier: Arc<dyn ServerCertVerifier> = if config.cluster.insecure_skip_tls_verify {
        Arc::new(SkipVerification(algorithms))
    } else if !config.uses_tls() && !has_tls_proxy {
        // Plain HTTP must work on a machine that has no CA certificates.
        Arc::new(AuthorityVerifier::new(Vec::new(), algorithms))
    } else if let Some(pem) = config.cluster.authority()? {
        let verifier = AuthorityVerifier::new(certificates(&pem), algorithms);
        if verifier.roots.is_empty() {
            return Err(ConfigError::NoAuthority);
        }
        Arc::new(verifier)
    } else {
        let system = rustls_platform_verifier::Verifier::new(provider.clone());
        Arc::new(system.map_err(ConfigError::Tls)?)
    };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(ConfigError::Tls)?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    Ok(match certificate {
        Some(certificate) => {
            let resolver = SingleCertAndKey::from(certified_key(certificate, &provider)?);
            builder.with_client_cert_resolver(Arc::new(resolver))
        }
        None => builder.with_no_client_auth(),
    })
}

/// The certificates in a PEM file. Anything else in it is skipped.
fn certificates(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

/// Pairs a certificate with its key. rustls's own check of the pair cannot read X.509 v1, which
/// `openssl x509 -req` writes and the API server accepts.
fn certified_key(
    certificate: &ClientCertificate,
    provider: &CryptoProvider,
) -> Result<CertifiedKey, CredentialError> {
    let chain = certificates(&certificate.chain);
    // This parser reads any version. The result is only used for its public key.
    let parsed = chain.first().map(webpki::anchor_from_trusted_cert);
    let parsed = parsed.and_then(Result::ok);
    let parsed = parsed.ok_or(CredentialError::InvalidCertificate)?;
    let key = PrivateKeyDer::from_pem_slice(&certificate.key).or(Err(CredentialError::NoKey))?;
    let key = provider.key_provider.load_private_key(key);
    let key = key.or(Err(CredentialError::UnsupportedKey))?;
    // The parsed public key lacks its outer DER header.
    if let Some(public_key) = key.public_key()
        && !public_key.ends_with(&parsed.subject_public_key_info)
    {
        return Err(CredentialError::KeyMismatch);
    }
    Ok(CertifiedKey::new(chain, key))
}

/// Whether a server's certificate was refused because it is marked as a CA.
pub fn is_authority_as_server(error: &CertificateError) -> bool {
    matches!(error, CertificateError::Other(other)
        if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)))
}

/// Verifies a server against a cluster's `certificate-authority`.
///
/// As in Go, the server may also present one of the trusted certificates itself. It then needs no
/// issuer, but its dates, its name and its signature of the handshake are checked as usual.
#[derive(Debug)]
struct AuthorityVerifier {
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl AuthorityVerifier {
    fn new(trusted: Vec<CertificateDer<'static>>, algorithms: WebPkiSupportedAlgorithms) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        AuthorityVerifier {
            trusted,
            roots,
            algorithms,
        }
    }
}

impl ServerCertVerifier for AuthorityVerifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(end_entity)?;
        let (roots, algorithms) = (&self.roots, self.algorithms.all);
        let is_trusted = self.trusted.iter().any(|trusted| trusted == end_entity);
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            roots,
            intermediates,
            now,
            algorithms,
        ) {
            // webpki reports either error only after it has found the dates to be valid.
            Err(rustls::Error::InvalidCertificate(error))
                if is_trusted
                    && (error == CertificateError::UnknownIssuer
                        || is_authority_as_server(&error)) => {}
            result => result?,
        }
        verify_server_name(&parsed, server_name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// Accepts any server, for `insecure-skip-tls-verify`.
#[derive(Debug)]
struct SkipVerification(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for SkipVerification {
    fn verify_server_cert(
        &self,
        _end_entity: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _message: &[u8],
        _certificate: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _message: &[u8],
        _certificate: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let mut schemes = self.0.supported_schemes();
        // ring cannot verify P-521, which does not matter here.
        schemes.push(SignatureScheme::ECDSA_NISTP521_SHA512);
        schemes
    }
}
